import { readFileSync } from "node:fs";
import { parse } from "yaml";
import type { AssembledPrompt, Parameters } from "../../shared/models/model.ts";
import { ModelSettings } from "../../shared/models/settings.ts";
import type { Endpoint } from "../../shared/providers/endpoint.ts";
import { buildRequest } from "../../shared/providers/request.ts";

const shipped = (name: string) => parse(readFileSync(new URL(`../../config/${name}.yaml`, import.meta.url), "utf8"));

export const settings = ModelSettings.parse({
  providers: shipped("providers"),
  facts: shipped("models"),
  prices: shipped("prices"),
});

export const HOSTED = [
  { provider: "openai", model: "gpt-4.1-mini" },
  { provider: "anthropic", model: "claude-haiku-4-5" },
  { provider: "bedrock", model: "us.anthropic.claude-haiku-4-5-20251001-v1:0" },
];

export function promptOf(article: string, system = "List the commands."): AssembledPrompt {
  const lead = "Article:\n";
  return {
    messages: [
      { role: "system", content: system },
      { role: "user", content: lead + article },
    ],
    sections: [{ name: "content_block", message: 1, start: lead.length, end: lead.length + article.length }],
  };
}

export function requestFor(endpoint: Endpoint, article = "They ran whoami.", parameters: Parameters = {}) {
  return buildRequest(endpoint, { prompt: promptOf(article), parameters, dataset: "cmdline" }).request;
}
