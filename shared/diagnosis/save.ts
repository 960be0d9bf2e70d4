import { randomUUID } from "node:crypto";
import { BadInputError, messageOf, UnavailableError } from "../errors.ts";
import { assertAgent, loadEvidence } from "../evidence/load.ts";
import type { Services } from "../services.ts";
import { recordAudit } from "../store/audit.ts";
import { addDiagnosis, removeDiagnosis } from "../store/diagnoses.ts";
import { contextOfEvidence } from "./context.ts";
import { Diagnosis } from "./diagnosis.ts";
import { exchangeHashOf } from "./match.ts";
import { parseProposal } from "./proposal.ts";

const MAX_AUTHOR_CHARS = 200;

interface SaveRequest {
  execution_id: number;
  agent_name?: string;
  /** An object, or its JSON text. */
  diagnosis: unknown;
  evidence_sha256: string;
  authored_by?: string | null;
  /** The caller's word that a person approved this one save. */
  confirmed_by_user: boolean;
}

type SaveOutcome =
  | { saved: true; path: string; diagnosis: Diagnosis }
  | { saved: false; confirmation_required: true; message: string }
  | { saved: false; context_refresh_required: true; current_evidence_sha256: string; error: string };

/** A diagnosis stands only with its audit trail: if any step fails, what was written is taken back. */
async function persist(services: Services, diagnosis: Diagnosis, caller: string): Promise<string> {
  const { diagnosis_id, execution_id, agent_name, authored_by, evidence_sha256 } = diagnosis;
  const details = { diagnosis_id, execution_id, agent_name, authored_by, evidence_sha256, confirmed_by_user: true };
  const audit = (status: "attempted" | "succeeded" | "failed", more = {}): Promise<void> =>
    recordAudit(services, {
      action: "evaluation.bundle_diagnosed",
      caller,
      details: { status, initiated_by: "service:mcp", ...details, ...more },
    });
  try {
    await audit("attempted");
    const path = await addDiagnosis(services, diagnosis);
    await audit("succeeded", { path });
    return path;
  } catch (error) {
    const logAs = (message: string) => (fault: Error) => services.log.error(message, fault);
    await removeDiagnosis(services, diagnosis).catch(logAs("Could not take back a diagnosis"));
    await audit("failed", { error: messageOf(error) }).catch(logAs("Could not audit a failed diagnosis"));
    throw new UnavailableError(`The diagnosis was not saved (${messageOf(error)}); ask for approval and try again`);
  }
}

/** Appends one diagnosis. Throws BadInputError, naming the field to fix, before anything is written. */
export async function saveDiagnosis(services: Services, request: SaveRequest, caller: string): Promise<SaveOutcome> {
  const proposal = parseProposal(request.diagnosis);
  const authored_by = request.authored_by?.trim() || null;
  if (authored_by && authored_by.length > MAX_AUTHOR_CHARS) {
    throw new BadInputError(`authored_by: use at most ${MAX_AUTHOR_CHARS} characters`);
  }
  const evidence = await loadEvidence(services, request.execution_id);
  assertAgent(evidence, request.agent_name);
  if (!request.confirmed_by_user) {
    const message = "Nothing was saved. Show the person the diagnosis; if they approve, set confirmed_by_user=true.";
    return { saved: false, confirmation_required: true, message };
  }

  const { agent_name, evidence_sha256, score_context } = await contextOfEvidence(services, evidence, false);
  if (request.evidence_sha256.trim().toLowerCase() !== evidence_sha256) {
    const error =
      "evidence_sha256: not that of today's evidence; get the context again, review it and ask for approval";
    return { saved: false, context_refresh_required: true, current_evidence_sha256: evidence_sha256, error };
  }
  const diagnosis = Diagnosis.parse({
    schema_version: "eval_diagnosis_v2",
    diagnosis_id: randomUUID(),
    created_at: new Date().toISOString(),
    execution_id: request.execution_id,
    agent_name,
    source: "mcp_agent",
    authored_by,
    evidence_sha256,
    case_id: evidence.execution.case_id,
    exchange_sha256: exchangeHashOf(evidence.attempts),
    score_context,
    ...proposal,
  });
  return { saved: true, path: await persist(services, diagnosis, caller), diagnosis };
}
