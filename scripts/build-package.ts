// Builds what the package ships in place of its sources, since Node strips no types below node_modules.
import { execFileSync } from "node:child_process";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { bundle } from "../infra/build/bundle.ts";
import { buildHandlers } from "../infra/build/handlers.ts";
import { PACKAGED_BUILDS } from "../infra/builds.ts";
import { ensureConsoleBuilt } from "../infra/local/console-build.ts";
import { PACKAGE_ROOT } from "../shared/package-root.ts";

const outdir = join(PACKAGE_ROOT, "dist");

for (const folder of [outdir, PACKAGED_BUILDS.console]) await rm(folder, { recursive: true, force: true });
await Promise.all([
  // The emulators are loaded file by file at run time.
  bundle({
    entryPoints: { cli: "cli/main.ts", "emulator/thread": "infra/local/emulator/thread.ts" },
    external: ["dynalite", "fauxqs"],
    outdir,
  }),
  bundle({ entryPoints: { cdk: "infra/index.ts" }, external: ["aws-cdk-lib", "constructs"], outdir }),
  buildHandlers(PACKAGED_BUILDS.handlers),
  ensureConsoleBuilt(),
]);
execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", "-p", "infra/tsconfig.types.json"], {
  cwd: PACKAGE_ROOT,
  stdio: "inherit",
});
