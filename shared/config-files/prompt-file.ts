import { z } from "zod";
import { Prompt } from "../config/agent.ts";
import { withUnixLines } from "../config/line-endings.ts";
import { preserveLossyNumber } from "../lossless-json.ts";
import { readSource } from "./disk.ts";
import { parseJson } from "./json-list.ts";
import { faultAt, type SourceFile } from "./source.ts";
import { editYaml } from "./yaml-edit.ts";
import { parseYaml } from "./yaml-file.ts";

const FrontMatter = Prompt.omit({ system: true });

const Text = z.string().transform(withUnixLines).optional();

/** A prompt as workflow presets hold it, where `role` and `objective` are other names for `system` and `task`. */
export const PromptObject = z
  .object({
    system: Text,
    role: Text,
    objective: Text,
    task: Text,
    instructions: Text,
    output_format: Text,
    user: Text,
    json_example: z.preprocess((value) => (value && typeof value === "object" ? JSON.stringify(value) : value), Text),
  })
  .transform(({ system, role, objective, task, ...rest }): Partial<Prompt> => {
    const fields = { system: (system || role)?.trim(), task: objective || task, ...rest };
    return Object.fromEntries(Object.entries(fields).filter(([, text]) => text));
  });

/** `frontMatter` includes its opening fence, so that its line numbers are the file's. */
function splitMarkdown({ path, text }: SourceFile): { frontMatter: string; system: string } {
  const lines = withUnixLines(text).split("\n");
  const isFence = (line: string): boolean => line.trimEnd() === "---";
  const opening = lines.findIndex((line) => line.trim() !== "");
  const hasFrontMatter = isFence(lines[opening] ?? "");
  const closing = hasFrontMatter ? lines.findIndex((line, index) => index > opening && isFence(line)) : -1;
  if (hasFrontMatter && closing === -1) {
    throw faultAt(`${path}:${opening + 1}`, "the front matter never ends; close it with a line of ---");
  }
  const frontMatter = hasFrontMatter ? `${lines.slice(0, closing).join("\n")}\n` : "";
  const body = lines.slice(closing + 1).join("\n");
  return { frontMatter, system: body.trim() };
}

function parseMarkdown(file: SourceFile): Partial<Prompt> {
  const { frontMatter, system } = splitMarkdown(file);
  const { value } = parseYaml({ path: file.path, text: frontMatter }, FrontMatter, { hasFreeText: true });
  return { ...(system && { system }), ...value };
}

export function parseAgentPrompt(file: SourceFile): Prompt {
  const { system, ...rest } = parseMarkdown(file);
  if (!system) throw faultAt(file.path, "the prompt is empty; write the system prompt in the file");
  return { system, ...rest };
}

/** The text of a prompt file. The front matter of the `previous` file is edited, so that its comments stay. */
export function formatPrompt({ system, ...fields }: Prompt, previous?: SourceFile): string {
  const text = previous ? splitMarkdown(previous).frontMatter.replace(/^\s*---.*\n/, "") : "";
  const frontMatter = editYaml({ path: previous?.path ?? "front matter", text }, () => fields);
  return frontMatter || system.startsWith("---") ? `---\n${frontMatter}---\n${system}\n` : `${system}\n`;
}

/** The fields that a file sets: plain text is the system prompt; front matter or a JSON object sets more. */
export async function readPromptFile(path: string): Promise<Partial<Prompt>> {
  const file = readSource(path);
  const isJson = path.endsWith(".json") || /^\{\s*["}]/.test(file.text.trimStart());
  const prompt = isJson
    ? parseJson(path, { json: file.text, line: 1 }, PromptObject, preserveLossyNumber).value
    : parseMarkdown(file);
  if (Object.keys(prompt).length > 0) return prompt;
  throw faultAt(path, `the prompt is empty; ${isJson ? 'set "system"' : "write the system prompt"} in the file`);
}
