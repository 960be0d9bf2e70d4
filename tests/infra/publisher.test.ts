import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { Readable } from "node:stream";
import { describe, expect, it } from "vitest";
import { formatContent, parseContent } from "../../functions/publisher/content.ts";
import { readContent } from "../../infra/content.ts";
import { eachText } from "../../shared/config/catalog.ts";
import { sha256 } from "../../shared/hash.ts";
import { reports, writeReports } from "../support/reports.ts";
import { scratchDirectory } from "./clients.ts";
import { cognito, propertiesOf, synthesise } from "./synth.ts";

const folderOf = (count: number) => writeReports(scratchDirectory(), reports(count));
const withFolders = (folders: object, settings = {}) =>
  synthesise({ sign_in: cognito, ...settings }, undefined, folders);

it("carries case text unchanged, whatever ends its lines", async () => {
  const content = "one\r\ntwo\u2028three\u2029four\u0085\u{1F600}";
  const { content: read } = readContent({
    configDir: await writeReports(scratchDirectory(), [{ n: 0, content, items: [] }]),
  });
  const carried = await parseContent(Readable.from(formatContent(read)));
  expect(carried).toEqual({ ...read, texts: new Map(eachText(read.texts)) });
  expect([...eachText(carried.texts)]).toEqual([[sha256(content), content]]);
});

it("publishes again only when the content has changed", async () => {
  const configDir = await folderOf(1);
  const keyOf = () => propertiesOf(withFolders({ configDir }), "Custom::PlumblineContent")[0].Key;
  const first = keyOf();
  expect(keyOf()).toBe(first);
  await writeReports(configDir, reports(2));
  expect(keyOf()).not.toBe(first);
});

describe("synthesis fails on", () => {
  it.each([
    ["agents.yaml", "defaults: { provider: nobody }", /agents.yaml:1: .*nobody/],
    ["eval_articles_data/cmdline/articles.json", "[{", /articles.json/],
    ["baseline.json", "<<<<<<< HEAD", /baseline.json: not valid JSON/],
  ])("a broken %s", async (file, text, message) => {
    const folder = await folderOf(1);
    await writeFile(join(folder, file), text);
    expect(() => withFolders({ configDir: folder, dataDir: folder })).toThrow(message);
  });

  it("a config folder that is not there", () => {
    expect(() => withFolders({ configDir: "cofnig" })).toThrow(/cofnig: no such folder/);
  });

  it("a nightly dataset that the folder lacks", async () => {
    const folders = { configDir: await folderOf(1) };
    const nightly = { max_cost_usd: 1, datasets: ["CmdlineExtract", "comdline"] };
    expect(() => withFolders(folders, { nightly })).toThrow('unknown dataset "comdline"; use one of cmdline');
  });
});
