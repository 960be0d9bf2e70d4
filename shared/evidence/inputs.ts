import { sha256 } from "../hash.ts";
import type { Message } from "../models/model.ts";
import type { BundleInput, InputName } from "./bundle.ts";

function describeInput(name: InputName, text: string): BundleInput {
  const source = name === "article_text" ? "dataset" : "config_version";
  // Counted in code points, as most languages count.
  const astral = text.match(/[\u{10000}-\u{10FFFF}]/gu)?.length ?? 0;
  return {
    name,
    source,
    text,
    sha256: sha256(text),
    length_chars: text.length - astral,
    was_truncated_anywhere: false,
  };
}

/** The case's text, and the system prompt among the messages that the target was sent. */
export function inputsOf(caseText: string, messages: Message[]): BundleInput[] {
  const system = messages.find(({ role }) => role === "system");
  const article = describeInput("article_text", caseText);
  return system ? [article, describeInput("system_prompt", system.content)] : [article];
}
