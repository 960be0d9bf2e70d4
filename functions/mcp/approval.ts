import {
  CLIENT_CAPABILITIES_META_KEY,
  type ClientCapabilities,
  type InputRequiredResult,
  inputRequired,
  inputResponse,
  type ServerContext,
} from "@modelcontextprotocol/server";
import { sha256 } from "../../shared/hash.ts";

export type Approval = "approved" | "declined" | InputRequiredResult;

/** Before 2026-07-28 a client states its capabilities once, and is asked over a session; a Lambda keeps neither. */
function canAsk({ mcpReq }: ServerContext): boolean {
  const envelope: Record<string, unknown> = mcpReq.envelope ?? {};
  const { elicitation } = (envelope[CLIENT_CAPABILITIES_META_KEY] ?? {}) as ClientCapabilities;
  return elicitation !== undefined && (elicitation.form !== undefined || elicitation.url === undefined);
}

/** For a call that the agent says is confirmed: the person's own answer, where the client can ask for one. */
export function askPerson(question: string, request: ServerContext, planHash = ""): Approval {
  if (!canAsk(request)) return "approved";
  // An answer counts only for the question that it was given to: if the plan has changed since, we ask again.
  const key = `approve_${sha256(question + planHash).slice(0, 32)}`;
  const answer = inputResponse(request.mcpReq.inputResponses, key);
  if (answer.kind === "elicit") return answer.action === "accept" ? "approved" : "declined";
  const form = inputRequired.elicit({ message: question, requestedSchema: { type: "object", properties: {} } });
  return inputRequired({ inputRequests: { [key]: form } });
}
