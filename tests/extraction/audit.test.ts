import { describe, expect, test } from "vitest";
import { auditAgainstRuns, auditLabels } from "../../shared/extraction/audit.ts";
import { Finding } from "../../shared/extraction/finding.ts";
import { sha256 } from "../../shared/hash.ts";
import { extracted, failed } from "../scoring/results.ts";
import { shipped } from "./extractors.ts";

const LONG = "robocopy C:\\Shares\\Finance D:\\Staging /mir /r:1 /log:copy.txt";
const ARTICLE = `${"Nothing happened for a while. ".repeat(20)}They ran net view, NET VIEW, whoami /all and ${LONG} twice.`;

function setUp(...cases) {
  const full = cases.map(({ text = ARTICLE, items, count = items?.length ?? 0 }, n) => ({
    id: `case-${n}`,
    title: "Report",
    text,
    text_sha256: sha256(text),
    text_chars: text.length,
    expected_count: count,
    expected_items: items ?? null,
    acceptable_items: [],
  }));
  const dataset = { kind: "extraction", name: "cmdline", extractor: shipped("cmdline"), cases: full };
  return [dataset, new Map(full.map(({ text_sha256, text }) => [text_sha256, text]))];
}

const audit = (...cases) => Finding.array().parse(auditLabels(...setUp(...cases)));

describe("labels alone", () => {
  test("good labels, true zeros and bare counts raise nothing", () => {
    expect(audit({ items: ["cmd /c WHOAMI  /all", LONG] }, { items: [] }, { count: 3 })).toEqual([]);
  });

  test("a mistyped label gets the article's wording", () => {
    const label = LONG.replace("Finance", "Finanse");
    expect(audit({ items: [label] })).toMatchObject([
      {
        kind: "label_absent",
        passage: expect.stringContaining(LONG),
        suggestion: { action: "replace_label", label, replacement: LONG },
      },
    ]);
  });

  test("a label with nothing like it is to be removed, and one half like a passage is left to a person", () => {
    expect(audit({ items: ["ipconfig /flushdns", "whoami /priv"] })).toMatchObject([
      { suggestion: { action: "remove_label", label: "ipconfig /flushdns" } },
      { suggestion: null, passage: expect.stringContaining("whoami /all") },
    ]);
  });

  test("a short label is not replaced by a word that happens to hold it", () => {
    expect(audit({ items: ["who"] })).toMatchObject([{ kind: "label_absent", suggestion: null }]);
  });

  test("duplicates are to be removed, unless the article has both spellings", () => {
    const findings = audit({ items: ["net view", "net view", "net view", "NET VIEW"] });
    expect(findings.map(({ suggestion }) => suggestion?.action)).toEqual(["remove_label", "remove_label", undefined]);
    expect(new Set(findings.map(({ id }) => id)).size).toBe(3);
  });

  test("a count that disagrees is to be set, and its id outlives other changes", () => {
    const [finding] = audit({ items: ["net view"], count: 4 });
    expect(finding).toMatchObject({ kind: "count_mismatch", suggestion: { action: "set_count", count: 1 } });
    expect(audit({ items: ["net view", "gone /x"], count: 4 })[0].id).toBe(finding.id);
  });

  test("a stub is short for its dataset or an error page, and keeps its labels", () => {
    expect(audit({ text: "Read more", items: ["net view"] }, {}, {})).toMatchObject([
      { kind: "stub_article" },
      { kind: "label_absent", suggestion: null },
    ]);
    expect(audit({ text: "Please enable JavaScript to go on." })).toMatchObject([{ kind: "stub_article" }]);
    expect(audit({ text: "One sentence." }, { text: "Another sentence." })).toEqual([]);
  });
});

describe("against runs", () => {
  const labels = ["net view", LONG];
  const run = (...items) => extracted("case-0", labels, items);
  const against = (...versions) => auditAgainstRuns(...setUp({ items: labels }), versions);

  test("finds what every version adds or misses, but not what they all make up", () => {
    const findings = against([run("net view", "whoami /all", "made /up")], [run("WHOAMI /all", "made /up")]);
    expect(findings).toMatchObject([
      { kind: "unlabelled_item", suggestion: { action: "add_label", label: "whoami /all" } },
      { kind: "never_found", item: LONG, passage: expect.stringContaining(LONG), suggestion: null },
    ]);
  });

  test("one replicate in three is not a version's view, but one find clears a label", () => {
    expect(against([run("whoami /all")], [run("whoami /all", ...labels), run(), run()])).toEqual([]);
  });

  test("failed and stale results are no evidence", () => {
    expect(against([run("whoami /all")], [failed("case-0", "throttled")], [{ ...run(), stale: true }])).toEqual([]);
  });
});
