import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { BadInputError } from "../../../shared/errors.ts";
import { extractWithRules } from "../../../shared/providers/builtin/extract.ts";
import { BUILTIN_EXTRACTORS } from "../../../shared/providers/builtin/kinds.ts";
import { itemsOf } from "./items.ts";

const FRAGMENTS = [
  ...["whoami /all", "cmd /c ", "a.exe", " spawned b.exe", " -> ", "sc stop Acme", "schtasks /tn Acme", "HKLM\\A\\B"],
  ...[
    "DeviceEvents | where ",
    "title: ",
    "detection:",
    "bad[.]example",
    "should ",
    " ",
    "\n",
    '"',
    "`",
    "\\",
    "(",
    "😀",
  ],
];
const articles = fc.array(fc.constantFrom(...FRAGMENTS), { maxLength: 40, size: "max" }).map((parts) => parts.join(""));

test("an extractor without rules is refused by name", () => {
  expect(() => extractWithRules("mutexes", "strict", "")).toThrow(BadInputError);
  expect(() => extractWithRules("constructor", "strict", "")).toThrow(/no rules for "constructor"/);
});

test("the reply holds the array and its length", () => {
  expect(extractWithRules("hunt_queries", "broad", "")).toEqual({ queries: [], count: 0 });
  expect(extractWithRules("cmdline", "strict", "whoami /all")).toMatchObject({ cmdline_items: [{}], count: 1 });
});

describe.each(BUILTIN_EXTRACTORS)("%s", (extractor) => {
  test("broad keeps what strict finds, and evidence is quoted from the article", async () => {
    await fc.assert(
      fc.property(articles, (article) => {
        const broad = itemsOf(extractor, "broad", article);
        expect(broad).toEqual(expect.arrayContaining(itemsOf(extractor, "strict", article)));
        for (const { source_evidence } of broad) {
          expect(source_evidence).not.toBe("");
          expect(article).toContain(source_evidence);
        }
      }),
    );
  });

  test("one long line of repeats gives few items", () => {
    const article = FRAGMENTS.filter((fragment) => fragment !== "\n")
      .map((fragment) => fragment.repeat(1000))
      .join(" ");
    expect(itemsOf(extractor, "broad", article).length).toBeLessThan(20);
  });
});
