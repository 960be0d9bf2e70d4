import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { listAudit } from "../../shared/store/audit.ts";

/** The audit log's config and dataset events, oldest first. */
export async function changesLogged(stack) {
  const events = await listAudit(stack.services, { limit: 100 });
  return events.filter(({ action }) => /^(config|dataset)\./.test(action)).reverse();
}

export function rewrite(folder: string, path: string, text: string) {
  writeFileSync(join(folder, path), text);
}
