import { parse } from "csv-parse/sync";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { formatRows, parseRows } from "../../shared/config-files/row-files.ts";

const read = (text, format = "csv") => parseRows({ path: "f", text }, format).rows.map(({ value }) => value);
const save = (rows, format) => new TextDecoder().decode(Buffer.from(formatRows(rows, format)));

const text = fc.string({ unit: fc.constantFrom(..."a1 ,;|\t\r\n\"'=+-@＝[{é😀"), minLength: 1 });
const article = fc.record({
  url: text,
  title: text,
  expected_count: fc.nat(),
  expected_items: fc.array(text),
  content: text,
});
const prompt = fc.record({
  id: text,
  prompt: text,
  input: fc.oneof(text, fc.integer(), fc.constant(null), fc.record({ text })),
});
const rows = fc.array(fc.oneof(article, prompt), { minLength: 1 });

test.each(["csv", "jsonl"])("%s reads back what was written", async (format) => {
  await fc.assert(fc.property(rows, (written) => void expect(read(save(written, format), format)).toEqual(written)));
});

test("no exported cell can run as a formula", async () => {
  await fc.assert(
    fc.property(rows, (written) => {
      expect(
        parse(save(written, "csv"))
          .flat()
          .filter((cell) => /^(?:[\t\r]|\s*[=+\-@＝])/.test(cell)),
      ).toEqual([]);
    }),
  );
});

test.each([
  'url,expected_count,expected_items,content\nu,2,"[""a"",""b""]","x\ny"\n',
  'Our cases\r\n\r\nURL;Expected Count;Expected items;Content;\r\n;;;;\r\nu;2,0;"a\r\nb";"x\r\ny";\r\n',
  'Our cases\rurl,expected_count,expected_items,content\ru,2,"a\nb","x\ny"\r',
  'sep=\t\r\ncontent\texpectedItems\turl\texpected-count\r\n"x\ny"\t"a\nb"\t u \t"2.00E+00"',
])("a spreadsheet's way of saving makes no difference: %j", (csv) => {
  expect(read(csv)).toEqual([{ url: "u", expected_count: 2, expected_items: ["a", "b"], content: "x\ny" }]);
});

test.each([
  ["f: no header row", "a,b\n1,2"],
  ["f:5: 3 cells under 2 columns", 'url,content\nu,"two\nlines"\n\nv,one, two'],
  ["f:3: a quote", 'Title\nurl,content\nu,"never closed\nv,w'],
  ["f:2: url is given twice", "url,URL\na,b"],
  ["f:2: expected_items: not valid JSON", 'url,expected_items\nu,"[""C:\\dir""]"'],
])("refuses with %s", (message, csv) => {
  expect(() => read(csv)).toThrow(message);
});

test("a JSON list reads as JSON Lines do", () => {
  expect(read('[\n{"URL": "u", "expected_count": "2"}\n]', "jsonl")).toEqual([{ url: "u", expected_count: 2 }]);
});

test("names a column that it ignores", () => {
  expect(parseRows({ path: "f", text: "url,title,itemz\nu,t,x" }, "csv").warnings).toEqual([
    expect.stringContaining("itemz"),
  ]);
});
