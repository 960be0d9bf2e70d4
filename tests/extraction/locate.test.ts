import * as fc from "fast-check";
import { expect, test } from "vitest";
import { locateItem, passageAround } from "../../shared/extraction/locate.ts";
import { custom, shipped } from "./extractors.ts";

const found = (extractor, text, item) => locateItem(extractor, text, item).map((s) => text.slice(s.start, s.end));

test.each([
  ["cmdline", "İİ 😀 NET\n  view, then net view.", "cmd /c net view", ["NET\n  view", "net view"]],
  ["cmdline", '{"cmd":"dir \\"C:\\\\Temp\\""}', 'dir "C:\\Temp"', ['dir \\"C:\\\\Temp\\"']],
  ["cmdline", "curl <hxxp://a[.]example/x> -s", "curl http://a.example/x -s", ["curl <hxxp://a[.]example/x> -s"]],
  ["cmdline", "ß… ﬁnd\u200e ／Ｉ x, ﬁne", "find /i x", ["ﬁnd\u200e ／Ｉ x"]],
  ["cmdline", "type café, type cafe\u0301.", "type café", ["type café", "type cafe\u0301"]],
  ["cmdline", "Many internet users", "net user", []],
  ["network_indicators", "192.0.2.15 and 192.0.2[.]1C2", "192.0.2.1", ["192.0.2[.]1"]],
  ["process_lineage", "a.exe ran at nine. Later b.exe, a child of a.exe", "a.exe -> b.exe", ["b.exe", "a.exe"]],
  ["process_lineage", "WinLogon spawned PowerShell", "winlogon.exe -> powershell.exe", ["WinLogon", "PowerShell"]],
  ["process_lineage", "a.exe ran GT_NET.exe", "a.exe -> net.exe", []],
  ["registry_artifacts", "add HKEY_USERS\\A /v Mode", { key: "HKU\\A", value_name: "Mode" }, ["HKEY_USERS\\A", "Mode"]],
  ["registry_artifacts", "HKU\\A /v C:\\Temp", "HKU\\A\\C:\\Temp", ["HKU\\A", "C:\\Temp"]],
  ["registry_artifacts", `HKU\\A ${"far ".repeat(200)} Mode`, "HKU\\A\\Mode", []],
])("%s in %j", (key, text, item, places) => {
  expect(found(shipped(key), text, item)).toEqual(places);
});

test("finds words in scripts without spaces, and nothing for a blank", () => {
  expect(found(custom(), "患者服用阿司匹林后好转", "阿司匹林")).toEqual(["阿司匹林"]);
  expect(found(custom(), "a b", " ")).toEqual([]);
});

test("finds an item written in any text, at its offset", async () => {
  const text = fc.string({ unit: "binary" });
  await fc.assert(
    fc.property(
      text,
      fc.string({ unit: "grapheme" }),
      text,
      fc.constantFrom("NFC", "NFD"),
      (before, middle, after, form) => {
        const item = `qz ${middle} zq`.normalize(form);
        const start = before.length + 1;
        expect(locateItem(custom(), `${before} ${item} ${after}`, item)).toContainEqual({
          start,
          end: start + item.length,
        });
      },
    ),
    { numRuns: 2000 },
  );
});

test("a passage is one line that marks where it was cut", () => {
  expect(passageAround("a\nb c", { start: 2, end: 3 })).toBe("a b c");
  expect(passageAround(`${"x".repeat(500)}!${"y".repeat(500)}`, { start: 500, end: 501 })).toMatch(/^…x{120}!y{120}…$/);
});
