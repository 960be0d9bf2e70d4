// npm runs this both when it makes the package and when it installs a checkout's dependencies. Only the first builds.
import { spawnSync } from "node:child_process";
import { realpathSync } from "node:fs";

const { npm_command: command, npm_config_local_prefix: project = "." } = process.env;
// An install from git packs a clone on behalf of another project.
const isPacking = command === "pack" || command === "publish" || realpathSync(project) !== realpathSync(".");

if (isPacking) {
  await import("./install.js");
  const { status } = spawnSync(process.execPath, ["scripts/build-package.ts"], { stdio: ["ignore", 2, 2] });
  process.exitCode = status ?? 1;
}
