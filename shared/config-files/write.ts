import { chmodSync, existsSync, mkdirSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve, sep } from "node:path";
import { BadInputError, ConflictError, messageOf } from "../errors.ts";
import { readSource } from "./disk.ts";
import { PACKAGE_CONFIG } from "./folder.ts";
import { type FileChange, type FileReader, faultAt, MAX_DATA_FILE_BYTES, MAX_FILE_BYTES } from "./source.ts";

function limitOf(path: string): number {
  return path.endsWith(".json") ? MAX_DATA_FILE_BYTES : MAX_FILE_BYTES;
}

/** Reads the directory's own files, never the package's. */
export function folderReader(directory: string): FileReader {
  return (path) => (existsSync(join(directory, path)) ? readSource(join(directory, path), limitOf(path)) : undefined);
}

/** Where a path leads through symbolic links, whether or not it exists yet. */
function realPath(path: string): string {
  return existsSync(path) ? realpathSync(path) : join(realPath(dirname(resolve(path))), basename(path));
}

function targetOf(directory: string, { path, after }: FileChange): string {
  const target = realPath(join(directory, path));
  const shipped = realPath(PACKAGE_CONFIG);
  if (target.startsWith(shipped + sep) && realPath(directory) !== shipped) {
    throw faultAt(join(directory, path), "leads into the package's own config; copy the file into your folder");
  }
  if (Buffer.byteLength(after) > limitOf(path)) {
    throw faultAt(join(directory, path), "would grow past its size limit; split the dataset");
  }
  return target;
}

/** The draft doubles as a lock: a second edit cannot create it. */
function writeDraft(target: string, text: string): string {
  const draft = join(dirname(target), `.${basename(target)}.editing`);
  mkdirSync(dirname(target), { recursive: true });
  try {
    writeFileSync(draft, text, { flag: "wx" });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EEXIST") {
      throw new ConflictError(`${target}: another edit is under way; try again, or delete ${draft} if none is`);
    }
    rmSync(draft, { force: true });
    throw error;
  }
  return draft;
}

/** Writes every file or none, and returns the paths of those that changed. */
export function writeChanges(directory: string, changes: FileChange[]): string[] {
  const needed = changes.filter(({ before, after }) => before !== after);
  const undo: (() => void)[] = [];
  try {
    const drafts = needed.map((change) => {
      const target = targetOf(directory, change);
      const draft = writeDraft(target, change.after);
      undo.push(() => rmSync(draft, { force: true }));
      if (existsSync(target)) chmodSync(draft, statSync(target).mode);
      if (folderReader(directory)(change.path)?.text !== change.before) {
        throw new ConflictError(`${target}: changed during this edit; run the command again`);
      }
      return { draft, target, before: change.before };
    });
    for (const { draft, target, before } of drafts) {
      renameSync(draft, target);
      undo.push(() => (before === undefined ? rmSync(target) : writeFileSync(target, before)));
    }
  } catch (error) {
    for (const step of undo.reverse()) step();
    if (error instanceof BadInputError) throw error;
    throw faultAt(directory, `nothing was changed, since a file cannot be written (${messageOf(error)})`);
  }
  return needed.map(({ path }) => join(directory, path));
}
