import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { McpServer } from "@modelcontextprotocol/server";
import { z } from "zod";
import { PACKAGE_ROOT } from "../../shared/package-root.ts";

const NAME = "plumbline-eval-diagnosis";
const FRONT_MATTER = /^---\r?\n.*?\n---\s*/s;

const Subject = z.object({
  execution_id: z.string().optional().describe("The execution to diagnose."),
  agent_name: z.string().optional().describe("Its agent, such as CmdlineExtract."),
});

/** For clients that do not read the repository's skills, the same file is a prompt. */
export function registerSkill(mcp: McpServer): void {
  const title = "Diagnose an execution";
  const description = "Explain why an execution scored as it did, and save the diagnosis once the person approves.";
  mcp.registerPrompt(NAME, { title, description, argsSchema: Subject }, async ({ execution_id, agent_name }) => {
    const skill = await readFile(join(PACKAGE_ROOT, ".agents/skills", NAME, "SKILL.md"), "utf8");
    const task = execution_id ? `\nDiagnose execution ${execution_id}${agent_name ? ` for ${agent_name}` : ""}.\n` : "";
    return { messages: [{ role: "user", content: { type: "text", text: skill.replace(FRONT_MATTER, "") + task } }] };
  });
}
