import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { gitCommit, gitRevision } from "../shared/git.ts";

function folder() {
  const root = mkdtempSync(join(tmpdir(), "plumbline-git-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
  const git = (...args) => execFileSync("git", [...identity, ...args], { cwd: root, encoding: "utf8" }).trim();
  const write = (name, text) => {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), text);
  };
  return { root, git, write };
}

function repository() {
  const made = folder();
  made.git("init", "-q");
  made.write("src/agent.py", "one");
  made.write(".gitignore", "*.log");
  made.git("add", ".");
  made.git("commit", "-qm", "First");
  return made;
}

test("there is no revision outside a repository or before its first commit", async () => {
  const { root, git } = folder();
  expect([await gitCommit(root), await gitRevision(root), await gitRevision(join(root, "no"))]).toEqual([
    null,
    null,
    null,
  ]);
  git("init", "-q");
  expect(await gitRevision(root)).toBeNull();
});

test("a clean checkout is its commit, whatever is ignored or excepted", async () => {
  const { root, git, write } = repository();
  write("run.log", "noise");
  write("data/baseline.json", "{}");
  const commit = git("rev-parse", "HEAD");
  expect(await gitCommit(root)).toBe(commit);
  expect(await gitRevision(join(root, "src"), [join(root, "data")])).toBe(commit.slice(0, 12));
});

test("every uncommitted change gives another revision, and staging does not", async () => {
  const { root, git, write } = repository();
  const changes = [
    () => write("src/agent.py", "two"),
    () => write("src/agent.py", "six"),
    () => write("new folder/é.md", "a"),
    () => write("new folder/é.md", "b"),
    () => symlinkSync("nowhere", join(root, "link")),
    () => rmSync(join(root, "src/agent.py")),
  ];
  const revisions = [await gitRevision(root)];
  for (const change of changes) {
    change();
    revisions.push(await gitRevision(join(root, "src")));
  }
  expect(new Set(revisions).size).toBe(changes.length + 1);
  git("add", "-A");
  expect(await gitRevision(root)).toBe(revisions.at(-1));
  expect(revisions.at(-1)).toMatch(/^[0-9a-f]{12}\+[0-9a-f]{12}$/);
});
