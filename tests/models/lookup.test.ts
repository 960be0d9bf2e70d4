import { expect, test } from "vitest";
import { lookUpModel } from "../../shared/models/lookup.ts";

const KEYS = [
  "openai/gpt-4o",
  "openai/gpt-4o-2024-05-13",
  "anthropic/claude-opus-5",
  "bedrock/anthropic.claude-haiku-4-5",
  "bedrock/global.anthropic.claude-haiku-4-5",
  "bedrock/amazon.nova-pro",
];
const table = Object.fromEntries(KEYS.map((key) => [key, key]));

test.each([
  ["openai", "gpt-4o-2024-08-06", "openai/gpt-4o"],
  ["openai", "gpt-4o-2024-05-13", "openai/gpt-4o-2024-05-13"],
  ["openai", "gpt-4o-mini", undefined],
  ["openai", "gpt-4o-mini-2024-07-18", undefined],
  ["gateway", "gpt-4o", undefined],
  ["anthropic", "claude-opus-5-20260724", "anthropic/claude-opus-5"],
  ["anthropic", "claude-opus-5-5", undefined],
  ["bedrock", "eu.anthropic.claude-haiku-4-5-20251001-v1:0", "bedrock/anthropic.claude-haiku-4-5"],
  ["bedrock", "global.anthropic.claude-haiku-4-5-20251001-v1:0", "bedrock/global.anthropic.claude-haiku-4-5"],
  ["bedrock", "us.amazon.nova-pro-v1:0", "bedrock/amazon.nova-pro"],
  ["bedrock", "us.amazon.nova-pro-v2:0", undefined],
])("%s %s is %s", (provider, model, entry) => {
  expect(lookUpModel(table, provider, model)).toBe(entry);
});
