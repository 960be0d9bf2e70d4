import * as fc from "fast-check";
import { expect, test } from "vitest";
import { indexText } from "../../shared/extraction/text-index.ts";

const textOf = (minLength, maxLength) => fc.string({ unit: fc.constantFrom(..."ab字"), minLength, maxLength });

test("the index finds what a plain search does", async () => {
  await fc.assert(
    fc.property(textOf(0, 300), textOf(1, 6), fc.nat(5), (text, piece, most) => {
      const places = [...text.matchAll(new RegExp(piece, "g"))].map(({ index }) => index);
      expect(indexText(text)(piece, most)).toEqual(places.slice(0, most));
    }),
    { examples: [["aaaaaaaaa", "aaaa", 5]] },
  );
});
