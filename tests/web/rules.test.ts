import * as fc from "fast-check";
import { expect, test } from "vitest";
import { lineageOf } from "../../web/src/execution/lineage-tree.ts";
import { stretchesOf } from "../../web/src/execution/stretches.ts";
import { formatCost, formatDuration, formatPercent, formatScore, formatSigned } from "../../web/src/format.ts";

test("stretches cover the text once, each place under the first layer that has it", async () => {
  const span = fc.tuple(fc.nat(40), fc.nat(10)).map(([start, length]) => ({ start, end: start + length }));
  await fc.assert(
    fc.property(fc.nat(40), fc.array(fc.array(span)), (length, spansByLayer) => {
      const layers = spansByLayer.map((spans, label) => ({ label, spans }));
      const labels = stretchesOf(length, layers).flatMap(({ start, end, label }) => Array(end - start).fill(label));
      const ownerOf = (at) => layers.find(({ spans }) => spans.some(({ start, end }) => start <= at && at < end));
      expect(labels).toEqual(Array.from({ length }, (_, at) => ownerOf(at)?.label));
    }),
  );
});

test("a lineage holds every link once, cycles included", async () => {
  const name = fc.constantFrom("a.exe", "b.exe", "c.exe", "d.exe");
  const linksIn = ({ name, children }) => children.flatMap((child) => [`${name} -> ${child.name}`, ...linksIn(child)]);
  await fc.assert(
    fc.property(fc.array(fc.tuple(name, name)), (pairs) => {
      const texts = pairs.map((pair) => pair.join(" -> "));
      const roots = lineageOf(texts.map((text) => ({ text, label: 0 })));
      expect(roots.flatMap(linksIn).sort()).toEqual(texts.toSorted());
    }),
  );
});

test("a lineage joins a process's path to its name, from the root down", () => {
  const items = ["CMD.exe → whoami.exe", "winword.exe -> C:\\Windows\\cmd.exe"].map((text) => ({ text, label: 0 }));
  expect(lineageOf(items)).toMatchObject([{ name: "winword.exe", children: [{ children: [{ name: "whoami.exe" }] }] }]);
});

test("a missing figure never reads as zero, nor a near miss as perfect", () => {
  expect([formatScore(null), formatSigned(null), formatCost(null)]).toEqual(["–", "–", "unknown"]);
  expect([0, 0.001, 0.999, 1].map(formatPercent)).toEqual(["0%", "<1%", ">99%", "100%"]);
  expect([0, 0.00001, 0.0123, 12.5].map(formatCost)).toEqual(["$0.00", "<$0.0001", "$0.0123", "$12.50"]);
  expect([46_800, 179_700, 3_660_000].map(formatDuration)).toEqual(["46.8 s", "3 min 0 s", "1 h 1 min"]);
});
