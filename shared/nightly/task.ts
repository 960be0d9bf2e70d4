import { loadEntry } from "../catalog/lookup.ts";
import { BadInputError, messageOf } from "../errors.ts";
import { cancelGate } from "../gates/cancel.ts";
import { launchGated } from "../gates/launch.ts";
import { getGateView } from "../gates/view.ts";
import { postToWebhook, publishToTopic } from "../notify/channels.ts";
import { resolveHttpTarget } from "../providers/endpoint.ts";
import { readVariable } from "../providers/environment.ts";
import { LaunchRequest } from "../runs/launch-request.ts";
import type { Services } from "../services.ts";
import { recordAudit } from "../store/audit.ts";
import { getCatalog } from "../store/catalog.ts";
import { closeNight, leaseNight, saveNight } from "../store/nights.ts";
import type { Channel, Night, NightReport } from "./night.ts";
import { reportOfFailure, reportOfVerdict } from "./report.ts";

const CALLER = "service:nightly";
const LEASE_MS = 60_000;
const HOUR_MS = 3_600_000;
/** A provider may take a day over a batch. */
const DEADLINE_HOURS = { live: 6, batch: 30 };
const FAULT_HOURS = 1;
const DELIVERY_RETRY_MS = 30_000;
const DELIVERY_HOURS = 24;
const UNDECIDED = "the gate could not decide";

function deadlineHours({ request }: Night): number {
  return request.batch ? DEADLINE_HOURS.batch : DEADLINE_HOURS.live;
}

function isOlderThan(night: Night, hours: number): boolean {
  return Date.now() > night.opened_at + hours * HOUR_MS;
}

/** "All" leaves out, and says so, an assistant that this environment has no address for. */
async function allRunnable(services: Services): Promise<{ datasets: string[]; notes: string[] }> {
  const [catalog, env] = await Promise.all([getCatalog(services), services.environment()]);
  const found = { datasets: [] as string[], notes: [] as string[] };
  for (const entry of catalog.datasets) {
    const { dataset } = await loadEntry(services, entry);
    try {
      if (dataset.kind === "assistant" && dataset.target.type === "http") resolveHttpTarget(dataset.target, env);
      found.datasets.push(entry.name);
    } catch (error) {
      found.notes.push(`Left out ${entry.name}: ${messageOf(error)}`);
    }
  }
  return found;
}

async function launchNight(services: Services, night: Night): Promise<Night> {
  const { date, request } = night;
  const { datasets, notes } = request.datasets.length > 0 ? { ...request, notes: [] } : await allRunnable(services);
  if (datasets.length === 0) throw new BadInputError(["No dataset can run.", ...notes].join(" "));
  const name = `nightly-${date}`;
  const { max_cost_usd, batch } = request;
  const launch = LaunchRequest.parse({ datasets, max_cost_usd, batch, experiment: name, idempotency_key: name });
  const onDecided = { kind: "nightly", id: date } as const;
  const { id } = await launchGated(services, launch, { caller: CALLER, initiatedBy: CALLER, onDecided });
  return { ...night, gate_id: id, notes };
}

async function conclude(services: Services, night: Night, gateId: string): Promise<NightReport | null> {
  const { report, fault, runs } = await getGateView(services, gateId);
  if (report) return reportOfVerdict(night.date, report, runs);
  if (fault) return reportOfFailure(night.date, UNDECIDED, fault);
  if (!isOlderThan(night, deadlineHours(night))) return null;
  await cancelGate(services, gateId, CALLER);
  const progress = runs.map(({ dataset, progress, total }) => `${dataset} ${progress}/${total}`).join(", ");
  return reportOfFailure(night.date, `not finished after ${deadlineHours(night)} hours, and cancelled`, progress);
}

/** A fault that may pass is thrown, and the sweep tries again. One that has lasted is the night's report. */
async function advance(services: Services, night: Night): Promise<Night> {
  const { date, report, gate_id } = night;
  if (report) return night;
  try {
    return gate_id
      ? { ...night, report: await conclude(services, night, gate_id) }
      : await launchNight(services, night);
  } catch (error) {
    const hours = FAULT_HOURS + (gate_id ? deadlineHours(night) : 0);
    if (!(error instanceof BadInputError) && !isOlderThan(night, hours)) throw error;
    const what = gate_id ? UNDECIDED : "could not launch";
    return { ...night, report: reportOfFailure(date, what, messageOf(error)) };
  }
}

async function sendersFor(
  services: Services,
  night: Night,
  report: NightReport,
): Promise<[Channel, () => Promise<void>][]> {
  const { NIGHTLY_TOPIC_ARN: topic, PUBLIC_URL: site } = services.settings;
  const readWebhook = async (): Promise<string> =>
    readVariable(await services.environment(), "NIGHTLY_WEBHOOK_URL") ?? "";
  // A secret that cannot be read must not keep the report from the other channels.
  const isUnset = night.request.webhook && (await readWebhook().catch(() => null)) === "";
  const lines = [
    ...report.lines,
    ...night.notes,
    ...(isUnset ? ["The webhook was not told: NIGHTLY_WEBHOOK_URL is not set."] : []),
    ...(site && night.gate_id
      ? [`${site}/mlops/agent-evals/experiments/compare?a=baseline&b=nightly-${night.date}`]
      : []),
  ];
  const notice = { ...report, lines };
  const senders: [Channel, () => Promise<void>][] = [
    ["audit", () => recordAudit(services, { action: "evaluation.nightly_reported", caller: CALLER, details: notice })],
  ];
  if (topic) senders.push(["sns", () => publishToTopic(topic, notice)]);
  if (night.request.webhook && !isUnset) {
    senders.push(["webhook", async () => postToWebhook(await readWebhook(), notice)]);
  }
  return senders.filter(([channel]) => !night.delivered.includes(channel));
}

/** Takes a night one step on: launches it, waits for its verdict or its deadline, and reports it to each channel once. */
export async function advanceNight(services: Services, date: string): Promise<void> {
  const leasedUntil = Date.now() + LEASE_MS;
  let night = await leaseNight(services, date, leasedUntil);
  if (!night) return;
  let heldUntil = 0;
  try {
    night = await advance(services, night);
    if (!night.report) return;
    for (const [channel, send] of await sendersFor(services, night, night.report)) {
      try {
        await send();
        night.delivered.push(channel);
        await saveNight(services, night, leasedUntil);
      } catch (error) {
        services.log.error(`Could not report the night of ${date} by ${channel}`, error as Error);
        heldUntil = Date.now() + DELIVERY_RETRY_MS;
      }
    }
    if (heldUntil === 0 || isOlderThan(night, deadlineHours(night) + DELIVERY_HOURS)) await closeNight(services, date);
  } finally {
    await saveNight(services, night, heldUntil);
  }
}
