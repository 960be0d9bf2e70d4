import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { mkdir, mkdtempDisposable, readdir, rename, rm, stat, utimes } from "node:fs/promises";
import { createRequire } from "node:module";
import { dirname, join, relative } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { singleFlight } from "../../shared/concurrency.ts";
import { messageOf } from "../../shared/errors.ts";
import { PACKAGE_ROOT } from "../../shared/package-root.ts";

const PAGE = "index.html";
const SOURCE_FOLDERS = ["web/src", "web/public", "shared"];
const SOURCE_FILES = ["web/index.html", "web/vite.config.ts", "package.json"];
/** A tab that was opened just before a build may still ask for them. */
const KEEP_EARLIER_ASSETS_MS = 600_000;
const OTHER_BUILD = { sign: "another Vite build", lookEveryMs: 250, waitMs: 60_000 };

const building = singleFlight<string, void>();

export function builtConsoleDir(root: string = PACKAGE_ROOT): string {
  return join(root, "web", "dist");
}

async function filesIn(folder: string): Promise<string[]> {
  const entries = await readdir(folder, { recursive: true, withFileTypes: true });
  return entries.filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name));
}

/** Zero for a file that is not there, as when an editor is replacing it. */
async function modifiedAt(path: string): Promise<number> {
  return (await stat(path).catch(() => null))?.mtimeMs ?? 0;
}

async function isStale(root: string): Promise<boolean> {
  const inFolders = await Promise.all(SOURCE_FOLDERS.map((folder) => filesIn(join(root, folder))));
  const sources = [...inFolders.flat(), ...SOURCE_FILES.map((file) => join(root, file))];
  const builtAt = await modifiedAt(join(builtConsoleDir(root), PAGE));
  return (await Promise.all(sources.map(modifiedAt))).some((editedAt) => editedAt > builtAt);
}

/** The page goes in last, so whichever page a reader gets, the files that it names are whole. */
async function moveIn(staging: string, dist: string): Promise<void> {
  const names = (await filesIn(staging)).map((file) => relative(staging, file));
  await mkdir(join(dist, "assets"), { recursive: true });
  for (const name of [...names.filter((each) => each !== PAGE), PAGE]) {
    await rename(join(staging, name), join(dist, name));
  }
  for (const file of await filesIn(join(dist, "assets"))) {
    if ((await modifiedAt(file)) < Date.now() - KEEP_EARLIER_ASSETS_MS) await rm(file, { force: true });
  }
}

/** In a process of its own, so that the server neither keeps Vite in memory nor passes on its NODE_ENV. */
async function build(root: string): Promise<void> {
  const startedAt = new Date();
  const vite = join(dirname(createRequire(import.meta.url).resolve("vite/package.json")), "bin", "vite.js");
  await using staging = await mkdtempDisposable(`${builtConsoleDir(root)}-`);
  await promisify(execFile)(process.execPath, [vite, "build", "--outDir", staging.path, "--logLevel", "error"], {
    cwd: join(root, "web"),
    env: { ...process.env, NODE_ENV: "production", NO_COLOR: "1" },
  });
  // A source that was saved during the build is then newer than the page.
  await utimes(join(staging.path, PAGE), startedAt, startedAt);
  await moveIn(staging.path, builtConsoleDir(root));
}

/** Vite allows a project one build at a time. Another process's build makes the same files, so we wait for it. */
async function buildIfStale(root: string, deadline: number): Promise<void> {
  if (!(await isStale(root))) return;
  try {
    await build(root);
  } catch (error) {
    if (!messageOf(error).includes(OTHER_BUILD.sign) || Date.now() > deadline) throw error;
    await sleep(OTHER_BUILD.lookEveryMs);
    await buildIfStale(root, deadline);
  }
}

/** Builds web/dist if it is missing or older than its sources. An installed package has it, and no sources. */
export function ensureConsoleBuilt(root: string = PACKAGE_ROOT): Promise<void> {
  return building(root, async () => {
    if (existsSync(join(root, "web", "src"))) await buildIfStale(root, Date.now() + OTHER_BUILD.waitMs);
  });
}
