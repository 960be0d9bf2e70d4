import { setTimeout as sleep } from "node:timers/promises";
import { messageOf, NotFoundError } from "../errors.ts";
import { contentHash } from "../hash.ts";
import type { Services } from "../services.ts";
import { type Export, findExport, removeExport, saveExport, uploadZip } from "../store/exports.ts";
import { ZipPlan, zipChunks } from "./zip.ts";

/** Lambda replies with at most 6 MB, and sends bytes as base64. */
const MAX_REPLY_BYTES = 4_400_000;
/** Past either of these, a zip would not fit a reply or its 30 s, so it is not tried. */
const MAX_DIRECT = { bundles: 300, text_chars: 6_000_000 };
const WAIT_MS = 20_000;
const POLL_MS = 200;
/** No worker lives longer. */
const LOST_AFTER_MS = 900_000;
const KEPT_MS = 2 * 86_400_000;

/** Null when the zip is too large for a reply. */
export async function zipForReply(services: Services, plan: ZipPlan): Promise<Buffer<ArrayBuffer> | null> {
  if (plan.members.length > MAX_DIRECT.bundles || plan.text_chars > MAX_DIRECT.text_chars) return null;
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of zipChunks(services, plan)) {
    size += chunk.length;
    if (size > MAX_REPLY_BYTES) return null;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** The same plan on the same day is the same export, so asking again only follows it, or retries one that failed or was lost. */
export async function startExport(services: Services, plan: ZipPlan): Promise<string> {
  const dated = { ...plan, day: new Date().toISOString().slice(0, 10) };
  const id = contentHash(dated).slice(0, 32);
  const known = await findExport(services, id);
  const isUnderWay = known?.state === "pending" && Date.now() < known.started_at + LOST_AFTER_MS;
  if (isUnderWay || known?.state === "ready") return id;
  const row: Export = {
    id,
    state: "pending",
    file_name: plan.file_name,
    bundles: plan.members.length,
    error: null,
    plan_key: await services.bucket.putDocument("exports", dated),
    started_at: Date.now(),
  };
  await saveExport(services, row);
  try {
    await services.queue.send({ kind: "export", id });
  } catch (error) {
    await saveExport(services, { ...row, state: "failed", error: messageOf(error) });
    throw error;
  }
  return id;
}

/** Returns once the export has ended, or while it is still pending if that would outlast a request. */
export async function awaitExport(services: Services, id: string): Promise<Export> {
  const deadline = Date.now() + WAIT_MS;
  for (;;) {
    const row = await findExport(services, id);
    if (!row) throw new NotFoundError(`There is no export ${id}; exports are kept for two days, so ask for it again`);
    if (row.state !== "pending" || Date.now() >= deadline) return row;
    await sleep(POLL_MS);
  }
}

async function endExport(services: Services, row: Export, error: string | null): Promise<void> {
  await saveExport(services, { ...row, state: error ? "failed" : "ready", error });
  await services.queue.send({ kind: "export", id: row.id }, row.started_at + KEPT_MS);
}

/** The worker's task. It runs once to write the zip, and again to remove it. */
export async function runExport(services: Services, id: string): Promise<void> {
  const row = await findExport(services, id);
  if (row && Date.now() >= row.started_at + KEPT_MS) return removeExport(services, row);
  if (row?.state !== "pending") return;
  try {
    await uploadZip(services, row, zipChunks(services, await services.bucket.getDocument(row.plan_key, ZipPlan)));
  } catch (error) {
    // Someone is waiting, and the queue would not try again for over an hour.
    services.log.error("An export failed", error as Error);
    return abandonExport(services, id);
  }
  await endExport(services, row, null);
}

export async function abandonExport(services: Services, id: string): Promise<void> {
  const row = await findExport(services, id);
  if (row?.state !== "pending") return;
  await endExport(services, row, "The zip could not be written; see the worker's log, then ask for it again");
}
