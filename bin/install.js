// Installs the dependencies into a fresh checkout. It is plain JavaScript, so that an older Node can say what is wrong.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

const root = new URL("..", import.meta.url);

function readManifest(folder) {
  const file = new URL(`${folder}/package.json`, root);
  return existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : {};
}

function hasPinnedVersions() {
  const { dependencies, devDependencies } = readManifest(".");
  return Object.entries({ ...dependencies, ...devDependencies }).every(
    ([name, version]) => readManifest(`node_modules/${name}`).version === version,
  );
}

const { engines } = readManifest(".");
if (Number.parseInt(process.versions.node, 10) < Number(engines.node.replace(">=", ""))) {
  console.error(`error: Plumbline needs Node ${engines.node}, and this is ${process.version}; install a newer one`);
  process.exit(2);
}

// An installed package has no lock file, and npm has already installed what it needs.
if (existsSync(new URL("package-lock.json", root)) && !hasPinnedVersions()) {
  console.error("Installing dependencies...");
  // npm's output goes to standard error, which keeps standard output clean for --json.
  const { status } = spawnSync("npm ci --include=dev --loglevel=error", {
    cwd: fileURLToPath(root),
    stdio: ["ignore", 2, 2],
    shell: true,
  });
  if (status !== 0) process.exit(status ?? 1);
}
