import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { stringify } from "yaml";
import { type Range, seededDraw } from "../support/rate-limit-random.ts";

export interface Article {
  url: string;
  title: string;
  content: string;
}

// The curly quote is in most real pages, and doubles the memory that a JavaScript string takes.
const WORDS = "the operator’s host loader service network then from analyst account share logged a remote was on".split(
  " ",
);
const COMMAND = "whoami /all";

/** Reports of filler prose that each hold one command. The same seed gives the same reports. */
export function generateArticles(count: number, kilobytes: Range, seed: number): Article[] {
  const draw = seededDraw(seed);
  const pick = (choices: string[]) => choices[Math.floor(draw([0, choices.length]))];
  const sentences = Array.from({ length: 2000 }, () => `${Array.from({ length: 14 }, () => pick(WORDS)).join(" ")}.`);
  return Array.from({ length: count }, (_, index) => {
    const length = Math.round(draw(kilobytes) * 1000);
    let content = `Report ${seed}-${index}. The intruder ran ${COMMAND} first.`;
    while (content.length < length) content += `\n\n${Array.from({ length: 5 }, () => pick(sentences)).join(" ")}`;
    return {
      url: `https://reports.example.org/${seed}/${index}`,
      title: `Report ${index}`,
      content: content.slice(0, length),
    };
  });
}

/** Writes a config folder that holds only these datasets, by extractor key. */
export async function writeConfig(folder: string, datasets: Record<string, Article[]>) {
  const subagents: Record<string, unknown> = {};
  for (const [key, articles] of Object.entries(datasets)) {
    const datasetFolder = join(folder, "eval_articles_data", key);
    const labels = articles.map(({ url }) => ({ url, expected_items: [COMMAND] }));
    await mkdir(datasetFolder, { recursive: true });
    await writeFile(join(datasetFolder, "articles.json"), JSON.stringify(articles));
    await writeFile(join(datasetFolder, "ground_truth.json"), JSON.stringify(labels));
    subagents[key] = articles.map(({ url }) => ({ url, expected_count: 1 }));
  }
  await writeFile(join(folder, "eval_articles.yaml"), stringify({ subagents }));
}
