import * as fc from "fast-check";
import { expect, test } from "vitest";
import { z } from "zod";
import { parseJsonList } from "../../shared/config-files/json-list.ts";

const text = fc.string({ unit: fc.constantFrom(...'"\\{}[],\na') });
const list = fc.array(fc.dictionary(text, fc.oneof(text, fc.dictionary(text, text))));

function read(json, size) {
  const chunks = json.match(new RegExp(`.{1,${size}}`, "gs")) ?? [];
  return parseJsonList("list.json", chunks, z.unknown());
}

test("reads what JSON.parse does, however the text is cut into pieces", async () => {
  await fc.assert(
    fc.property(list, fc.nat(3), fc.integer({ min: 1, max: 50 }), (entries, indent, size) => {
      const json = JSON.stringify(entries, null, indent);
      expect(read(json, size).map(({ value }) => value)).toEqual(JSON.parse(json));
      expect(read(json, size)).toEqual(read(json, json.length));
    }),
  );
});

test("refuses a file that was cut short anywhere", async () => {
  await fc.assert(
    fc.property(list, fc.nat(), (entries, cut) => {
      const json = JSON.stringify(entries);
      expect(() => read(json.slice(0, cut % json.length), 7)).toThrow(/^list.json:1: /);
    }),
  );
});
