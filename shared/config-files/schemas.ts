import { z } from "zod";
import { ArticleIndex } from "../datasets/article-files.ts";
import { AssistantFile } from "../datasets/assistant-file.ts";
import { ExtractorFile } from "../extraction/extractor.ts";
import { ModelSettings } from "../models/settings.ts";
import { AgentsFile } from "./load-agents.ts";

const FILE_SCHEMAS = {
  "agents.json": AgentsFile,
  "dataset.json": AssistantFile,
  "eval_articles.json": ArticleIndex,
  "extractor.json": ExtractorFile,
  "models.json": ModelSettings.shape.facts,
  "prices.json": ModelSettings.shape.prices,
  "providers.json": ModelSettings.shape.providers,
};

/** The text of each file in `config/schemas/`, by its name. Editors support draft 7 best. */
export function jsonSchemaFiles(): [name: string, text: string][] {
  return Object.entries(FILE_SCHEMAS).map(([name, schema]) => [
    name,
    `${JSON.stringify(z.toJSONSchema(schema, { io: "input", target: "draft-7" }), null, 2)}\n`,
  ]);
}
