import { globSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { expect, test } from "vitest";
import { PACKAGE_ROOT } from "../shared/package-root.ts";

const PURE =
  /^shared\/(datasets|config|models|extraction|assistant|scoring|pacing|verdicts|text|secrets)\/|^shared\/(errors|hash|numbers|lossless-number|collections|concurrency)\.ts/;
const ADAPTER =
  /^shared\/(store|queue|providers|notify|config-files)\/|^shared\/(services|settings|git|package-root)\.ts/;
const IO = /^(@aws-sdk\/|undici|node:(fs|http|net|child_process))/;

const imports = globSync("{cli,functions,infra,shared,web/src}/**/*.{ts,tsx}", { cwd: PACKAGE_ROOT }).flatMap(
  (path) => {
    const from = path.replaceAll("\\", "/");
    const found = readFileSync(join(PACKAGE_ROOT, path), "utf8").matchAll(
      /^(?:import|export)( type)?[^;"]*? from "([^"]+)"|import\("([^"]+)"\)/gm,
    );
    return [...found].map(([, typeOnly, named, dynamic]) => {
      const target = named ?? dynamic;
      return { from, to: target.startsWith(".") ? posix.join(posix.dirname(from), target) : target, typeOnly };
    });
  },
);

function reachesIo(file, seen = new Set()) {
  if (seen.has(file)) return false;
  seen.add(file);
  return IO.test(file) || imports.some(({ from, to }) => from === file && reachesIo(to, seen));
}

const isOurs = (path) => /^(cli|functions|infra|shared|web|tests)\//.test(path);

test.each([
  [
    "pure rules import only pure rules, and do no I/O",
    ({ from, to }) => PURE.test(from) && (isOurs(to) ? !PURE.test(to) : IO.test(to)),
  ],
  [
    "adapters import no use case, only the shapes that they store",
    ({ from, to }) => ADAPTER.test(from) && isOurs(to) && !ADAPTER.test(to) && reachesIo(to),
  ],
  [
    "shared code imports no entry point",
    ({ from, to }) => from.startsWith("shared/") && isOurs(to) && !to.startsWith("shared/"),
  ],
  [
    "handlers know nothing of where they run",
    ({ from, to }) => from.startsWith("functions/") && /^(cli|infra|web)\//.test(to),
  ],
  [
    "only adapters and the infrastructure use an AWS SDK",
    ({ from, to }) => to.startsWith("@aws-sdk/") && !ADAPTER.test(from) && !from.startsWith("infra/"),
  ],
  [
    "the console takes only types and code with no I/O from the server",
    ({ from, to, typeOnly }) =>
      from.startsWith("web/") && isOurs(to) && !to.startsWith("web/") && !typeOnly && reachesIo(to),
  ],
  ["no source imports a test", ({ to }) => to.startsWith("tests/")],
])("%s", (_rule, breaks) => {
  expect(imports.length).toBeGreaterThan(1000);
  expect(imports.filter(breaks).map(({ from, to }) => `${from} -> ${to}`)).toEqual([]);
});
