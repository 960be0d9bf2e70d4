import * as fc from "fast-check";
import { expect, test } from "vitest";
import { toPages } from "../../functions/mcp/pages.ts";
import { joinPages } from "../support/mcp.ts";

function expectLossless(reply) {
  const pages = toPages(reply, String);
  for (const page of pages) expect(Buffer.byteLength(JSON.stringify(page))).toBeLessThanOrEqual(44_000);
  expect(JSON.stringify(joinPages(pages)) === JSON.stringify(reply)).toBe(true);
  return pages;
}

const text = fc
  .tuple(fc.constantFrom("word ", '\\"\n', "\u0001", "侵入", "😀", "a😀"), fc.nat(9000))
  .map(([unit, times]) => unit.repeat(times));

const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(text, fc.jsonValue({ maxDepth: 1 })),
    fc.array(tie("value"), { maxLength: 4 }),
    fc.dictionary(fc.stringMatching(/^k[a-z]{1,8}$/), tie("value"), { maxKeys: 4 }),
    fc.nat(3000).map((length) => Array.from({ length }, (_, id) => ({ id, name: `row ${id}` }))),
    fc.nat(5000).map((length) => Object.fromEntries(Array.from({ length }, (_, id) => [`key ${id}`, id]))),
  ),
}));

test("any reply's pages fit, and join up to the very same reply", async () => {
  await fc.assert(
    fc.property(fc.record({ a: value, b: value, c: value }), (reply) => void expectLossless(reply)),
    { numRuns: 60 },
  );
});

test("page 1 keeps every field, gives the short ones whole, and names what it cut", () => {
  const [prompt, article] = ["p".repeat(5000), "a".repeat(135_000)];
  const [first, ...later] = expectLossless({ inputs: [{ text: article }, { text: prompt }], next_step: "Save it." });
  expect(first).toMatchObject({ inputs: [{}, { text: prompt }], next_step: "Save it." });
  expect(first.page.cut).toEqual([{ path: ["inputs", 0, "text"], offset: first.inputs[0].text.length }]);
  expect(later.map(({ page }) => page.next_cursor)).toEqual(["3", "4", null]);
});

test("an earlier field has all but its long text before a later field has anything", () => {
  const [first] = expectLossless({ inputs: ["a".repeat(90_000), "p".repeat(8000)], labels: "l".repeat(40_000) });
  expect(first.inputs[1]).toHaveLength(8000);
});

test("a list is cut between its rows, and text never inside a character", () => {
  const rows = Array.from({ length: 500 }, (_, id) => ({ id, note: "n".repeat(300) }));
  for (const page of expectLossless({ rows })) expect(page.page.cut.every(({ path }) => path.length === 1)).toBe(true);
  for (const page of expectLossless({ text: "😀".repeat(40_000) })) {
    expect((page.text ?? page.parts[0].value).isWellFormed()).toBe(true);
  }
});

test("very many long fields, and deep nesting, still fit", () => {
  expectLossless(Object.fromEntries(Array.from({ length: 1500 }, (_, id) => [`field ${id}`, "x".repeat(300)])));
  expectLossless({ deep: Array.from({ length: 100 }).reduce((inner) => ({ inner: [inner] }), "x".repeat(100_000)) });
});

test("a field name that no page can hold is refused, never dropped", () => {
  expect(() => toPages({ raw: { ["k".repeat(50_000)]: 1 } }, String)).toThrow("field name too long");
});
