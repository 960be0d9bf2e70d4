import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, mkdtempDisposableSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { baselinePath } from "../shared/baselines/file.ts";
import { PACKAGE_ROOT } from "../shared/package-root.ts";

// A new store, so that no earlier run under the same name is pooled in, and no variables, so that no model is called.
using scratch = mkdtempDisposableSync(join(tmpdir(), "plumbline-"));
const options = { cwd: PACKAGE_ROOT, env: { PATH: process.env.PATH }, stdio: "inherit" } as const;
for (const command of ["run --runs 3 --name baseline", "baseline capture --experiment-name baseline"]) {
  execFileSync(process.execPath, ["bin/plumbline.js", ...command.split(" "), "--data", scratch.path], options);
}
const dataDir = join(PACKAGE_ROOT, "data");
mkdirSync(dataDir, { recursive: true });
copyFileSync(baselinePath(scratch.path), baselinePath(dataDir));
console.log(`Copied it to ${baselinePath(dataDir)}`);
