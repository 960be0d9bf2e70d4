import type { CallToolResult, InputRequiredResult } from "@modelcontextprotocol/server";
import { assertRole } from "../../shared/access/caller.ts";
import { clip } from "../../shared/assistant/excerpt.ts";
import { BadInputError, describeIssue, messageOf } from "../../shared/errors.ts";
import type { JsonObject } from "../../shared/extraction/json.ts";
import { PLAN_CHANGED } from "../../shared/runs/plan.ts";
import { statusOf } from "../api/errors.ts";
import type { Approval } from "./approval.ts";
import { Replies } from "./replies.ts";
import { ShownPlan } from "./shown-plan.ts";
import { type Answer, CallOptions, type Tool, type ToolContext } from "./tool.ts";

/** A message may quote an argument, which may be of any length. */
const MAX_ERROR_CHARS = 4000;

const UNCONFIRMED = {
  confirmation_required: true,
  message: "Nothing was written. Show this to the person; if they approve, call again with confirmed_by_user=true.",
};
const OUTDATED = {
  error: PLAN_CHANGED,
  confirmation_required: true,
  message:
    "Nothing was written. Call again with confirmed_by_user=false, show that plan to the person, then confirm it.",
};
const DECLINED = {
  confirmation_required: undefined,
  declined: true,
  message: "The person declined, and nothing was written. Do not try again unasked.",
};

/** Lets a local server pick up edits to its config folder. A tool that can start model calls `needsConfig`. */
export type BeforeCall = (call: { needsConfig: boolean }) => Promise<void>;

export interface Call extends ToolContext {
  beforeCall?: BeforeCall;
  ask(question: string, planHash?: string): Approval;
}

type Arguments = Record<string, unknown>;
type Outcome = CallToolResult | InputRequiredResult;

function resultOf(page: JsonObject): CallToolResult {
  return { content: [{ type: "text", text: JSON.stringify(page) }], structuredContent: page, isError: "error" in page };
}

/** Models often write null for an argument that they mean to leave out. */
function parseArguments(tool: Tool, given: Arguments): Arguments {
  const parsed = tool.input.safeParse(Object.fromEntries(Object.entries(given).filter(([, value]) => value !== null)));
  if (!parsed.success) throw new BadInputError(describeIssue(parsed.error));
  return parsed.data;
}

function unconfirmed(answer: Answer): object {
  return "commit" in answer ? { ...answer.preview, ...UNCONFIRMED } : answer.preview;
}

async function carryOut(tool: Tool, given: Arguments, call: Call): Promise<Outcome> {
  assertRole(call.caller, tool.role);
  const input = parseArguments(tool, given);
  const { cursor, confirmed_by_user } = CallOptions.parse(input);
  await call.beforeCall?.({ needsConfig: tool.annotations.openWorldHint });
  const replies = new Replies(call.services, tool.name);
  if (cursor) return resultOf(await replies.pageAt(cursor, () => tool.answer(input, call).then(unconfirmed)));

  const answer = await tool.answer(input, call);
  if (!("commit" in answer)) return resultOf(replies.firstPage(answer.preview));
  const shown = answer.planHash === undefined ? undefined : new ShownPlan(call, tool.name, input, answer.planHash);
  if (!confirmed_by_user) {
    await shown?.save();
    return resultOf(replies.firstPage(unconfirmed(answer)));
  }
  // The new plan is not saved, so an agent that merely repeats a refused call is refused again.
  if (await shown?.hasChanged()) return resultOf(replies.firstPage({ ...answer.preview, ...OUTDATED }));

  const approval = call.ask(answer.question, answer.planHash);
  if (approval === "declined") return resultOf(replies.firstPage({ ...answer.preview, ...DECLINED }));
  if (approval !== "approved") return approval;
  return resultOf(await replies.firstPageOfWrite(await answer.commit()));
}

/** Every tool call passes here, for its role, its arguments, its approval and its paging. */
export async function callTool(tool: Tool, given: Arguments, call: Call): Promise<Outcome> {
  try {
    return await carryOut(tool, given, call);
  } catch (error) {
    if (statusOf(error as Error)) return resultOf({ error: clip(messageOf(error), MAX_ERROR_CHARS) });
    call.services.log.error(`The MCP tool ${tool.name} failed`, error as Error);
    return resultOf({ error: "The server failed; see its log" });
  }
}
