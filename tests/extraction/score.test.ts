import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { isSameItem } from "../../shared/extraction/identity.ts";
import { scoreExtraction } from "../../shared/extraction/score.ts";
import { custom, shipped } from "./extractors.ts";

function score(extractor, expected, items, { acceptable = [], text = "" } = {}) {
  const acceptable_items = acceptable.map((value) => ({ value, justification: "either way" }));
  const labels = { expected_count: expected?.length ?? 2, expected_items: expected, acceptable_items };
  return scoreExtraction({ extractor, labels, text, items });
}

const RUN = "HKLM\\Software\\Run";

test.each([
  ["cmdline", "net  VIEW", { command_line: "cmd.exe /c net view" }, true],
  ["cmdline", 'net group "A B"', '"C:\\Windows\\System32\\cmd.exe" /Q /C "net group “A B”"', true],
  ["cmdline", '"a.exe" "b"', '%COMSPEC% /k "a.exe" "b"', true],
  ["cmdline", "curl hxxp://a[.]example", "curl <http://a.example>", true],
  ["cmdline", "Get-Date", "powershell -c Get-Date", false],
  ["cmdline", "net view", "net view /all", false],
  ["process_lineage", "a.exe->b.exe", { parent_image: "C:\\x\\A.exe", child_image: "b.exe" }, true],
  ["process_lineage", "a.exe -> b.exe", { value: "a.exe → b.exe" }, true],
  ["process_lineage", "a.exe -> b.exe", { parent: "b.exe", child: "a.exe" }, false],
  ["hunt_queries", "T | where x", { query: "T\n| where x" }, true],
  ["registry_artifacts", RUN, { key: "HKEY_LOCAL_MACHINE/Software/Run/", value_name: "App" }, true],
  ["registry_artifacts", `${RUN}\\App`, { key: "HKLM:\\Software\\Run", value_name: "App" }, true],
  ["registry_artifacts", `${RUN}\\Run`, { key: RUN, value_name: "Run" }, true],
  ["registry_artifacts", RUN, { registry_hive: "HKEY_LOCAL_MACHINE", registry_key_path: "Software\\Run" }, true],
  ["registry_artifacts", RUN, { registry_hive: "HKEY_LOCAL_MACHINE", registry_key_path: RUN }, true],
  ["registry_artifacts", `${RUN}\\App`, { key: RUN, value_name: "Other" }, false],
  ["registry_artifacts", RUN, { key: "HKCU\\Software\\Run" }, false],
  ["windows_services", "Sync Host", { service_name: "sh", display_name: "sync host" }, true],
  ["windows_services", "sync.exe", { service_name: "sh", image_path: '"C:\\T\\sync.exe"' }, true],
  ["windows_services", "C:\\A\\sync.exe", { binary_path: "C:\\B\\sync.exe" }, false],
  ["scheduled_tasks", "Sync", { task_path: "\\Acme\\Sync" }, true],
  ["scheduled_tasks", "\\Acme\\Sync", { task_name: "Sync", task_path: null }, true],
  ["scheduled_tasks", "Acme\\Sync", { task_name: "Sync", task_path: "\\Acme\\" }, true],
  ["scheduled_tasks", "\\Acme\\Sync", { task_name: "Sync", task_path: "\\Other\\Sync" }, false],
  ["network_indicators", "hxxps[:]//a[.]example/x", { value: "https://A.example/x" }, true],
  ["network_indicators", "a.example", { value: "https://a.example" }, false],
])("%s: %s and %j match: %s", (key, label, item, same) => {
  expect(score(shipped(key), [label], [item]).items.f1).toBe(Number(same));
  expect(isSameItem(shipped(key), label, item)).toBe(same);
});

test("an extractor from another field needs only data", () => {
  const drugs = custom({ forms: ["{drug} {mg} mg"], synonyms: { paracetamol: ["Acetaminophen"] } });
  const scores = score(drugs, ["Paracetamol 500 mg"], [{ drug: "acetaminophen", mg: 500 }], {
    text: "Given paracetamol 500mg.",
  });
  expect(scores).toMatchObject({ not_in_article: [], items: { f1: 1 } });
  expect(isSameItem(custom({ normalise: ["alphanumeric"] }), "INV-00 1", "inv001")).toBe(true);
  expect(isSameItem(custom({ case_sensitive: true }), "Shh", "SHH")).toBe(false);
});

test.each([
  [[], [], [1, 1, 1]],
  [["a"], [], [0, 0, 0]],
  [[], ["a"], [0, 1, 0]],
  [[], ["maybe"], [1, 1, 1]],
  [["a"], ["maybe"], [0, 0, 0]],
  [
    ["a", "b", "c", "d"],
    ["a", "x", "maybe"],
    [1 / 2, 1 / 4, 1 / 3],
  ],
])("labels %j and items %j", (expected, items, rates) => {
  const { precision, recall, f1 } = score(custom(), expected, items, { acceptable: ["Maybe"] }).items;
  expect([precision, recall, f1]).toEqual(rates);
});

test("duplicates count in the count, and once in item scores", () => {
  expect(score(custom(), ["a", "A"], ["a", "A", "b", "B", { other: 1 }], { text: "a" })).toEqual({
    kind: "extraction",
    expected_count: 2,
    actual_count: 5,
    delta: 3,
    actual_items: ["a", "A", "b", "B", '{"other":1}'],
    not_in_article: ["b", '{"other":1}'],
    items: {
      matched: ["a"],
      missed: [],
      extra: ["b", '{"other":1}'],
      acceptable: [],
      precision: 1 / 3,
      recall: 1,
      f1: 0.5,
    },
  });
});

test("a case with only a count has no item scores", () => {
  expect(score(custom(), null, ["a"])).toMatchObject({ delta: -1, items: null });
});

test("items that share a key, a binary or a blank are not duplicates", () => {
  const values = ["A", "B"].map((value_name) => ({ key: RUN, value_name }));
  expect(score(shipped("registry_artifacts"), [RUN, `${RUN}\\A`], values).items.f1).toBe(1);
  const services = ["a", "b"].map((display_name) => ({
    service_name: "N/A",
    display_name,
    binary_path: "svchost.exe",
  }));
  expect(score(shipped("windows_services"), ["a", "b"], services).items.f1).toBe(1);
});

test("an acceptable item leaves a label to an item that needs it", () => {
  const values = ["A", "B"].map((value_name) => ({ key: RUN, value_name }));
  const { items } = score(shipped("registry_artifacts"), [RUN], values, { acceptable: [`${RUN}\\A`] });
  expect(items).toMatchObject({ acceptable: [`${RUN}\\A`], extra: [], f1: 1 });
});

describe("properties", () => {
  const services = shipped("windows_services");
  const name = fc.constantFrom(..."abcdefg");
  const labels = fc.uniqueArray(name);
  const service = fc.record({ service_name: name, display_name: name, binary_path: name });

  function mostPairs([item, ...others], free) {
    if (!item) return 0;
    const taking = (label) => 1 + mostPairs(others, free.toSpliced(free.indexOf(label), 1));
    return Math.max(
      mostPairs(others, free),
      ...free.filter((label) => Object.values(item).includes(label)).map(taking),
    );
  }

  test("matching finds as many pairs as trying every way does", async () => {
    const distinct = fc.uniqueArray(service, { selector: (item) => item.service_name });
    await fc.assert(
      fc.property(labels, distinct, (expected, items) => {
        const { matched, missed, extra } = score(services, expected, items).items;
        expect(matched.length).toBe(mostPairs(items, expected));
        expect([matched.length + missed.length, matched.length + extra.length]).toEqual([
          expected.length,
          items.length,
        ]);
      }),
    );
  });

  test("neither order nor repetition changes F1", async () => {
    await fc.assert(
      fc.property(labels, fc.array(service), fc.subarray([..."abc"]), (expected, items, acceptable) => {
        const again = score(services, expected.toReversed(), [...items.toReversed(), ...items], { acceptable });
        expect(again.items.f1).toBe(score(services, expected, items, { acceptable }).items.f1);
      }),
      { numRuns: 1000 },
    );
  });

  test("the labels themselves score 1", async () => {
    const keys = ["cmdline", "process_lineage", "registry_artifacts", "scheduled_tasks"];
    await fc.assert(
      fc.property(fc.constantFrom(...keys.map(shipped)), fc.array(fc.string()), (extractor, expected) => {
        expect(score(extractor, expected, expected).items.f1).toBe(1);
      }),
    );
  });
});
