import * as fc from "fast-check";
import { expect, test } from "vitest";
import { foldCharacters, foldWithOffsets } from "../../shared/text/characters.ts";

const texts = fc.string({ unit: "grapheme" });

test("composed and decomposed text fold alike", async () => {
  await fc.assert(
    fc.property(texts, (text) => foldCharacters(text.normalize("NFD")) === foldCharacters(text.normalize("NFC"))),
    { seed: 1, numRuns: 500 },
  );
});

test("each folded unit comes from the range that its offsets give", async () => {
  await fc.assert(
    fc.property(texts, (original) => {
      const { text, starts, ends } = foldWithOffsets(original);
      return text
        .split("")
        .every((unit, index) => foldCharacters(original.slice(starts[index], ends[index])).includes(unit));
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("characters that a reader tells apart stay apart", () => {
  expect(foldCharacters("10² ½ ① é ™")).toBe("10² ½ ① é ™");
  expect(foldCharacters("Ａé", { isCaseSensitive: true })).toBe("Aé");
});
