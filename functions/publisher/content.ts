import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { z } from "zod";
import { Baseline } from "../../shared/baselines/baseline.ts";
import { type CaseTexts, eachText, Publication } from "../../shared/config/catalog.ts";

/** All that a deploy publishes. */
export interface Content {
  publication: Publication;
  baseline: Baseline | null;
  texts: CaseTexts;
}

const Header = z.object({ format: z.literal(1), publication: Publication, baseline: Baseline.nullable() });
const Text = z.tuple([z.hash("sha256"), z.string()]);

/** `readline` also ends a line at the two Unicode separators, which JSON leaves bare. */
function lineOf(value: unknown): string {
  return `${JSON.stringify(value).replaceAll("\u2028", "\\u2028").replaceAll("\u2029", "\\u2029")}\n`;
}

/** JSON Lines with a line for each text, because a large dataset is more than one string can hold. */
export function* formatContent({ texts, ...rest }: Content): Generator<string> {
  yield lineOf({ format: 1, ...rest });
  for (const entry of eachText(texts)) yield lineOf(entry);
}

export async function parseContent(input: Readable): Promise<Content> {
  let header: unknown;
  const texts = new Map<string, string>();
  for await (const line of createInterface({ input })) {
    if (header === undefined) header = JSON.parse(line);
    else texts.set(...Text.parse(JSON.parse(line)));
  }
  const { publication, baseline } = Header.parse(header);
  return { publication, baseline, texts };
}
