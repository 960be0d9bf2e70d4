import { pMapIterable, pMapSkip } from "p-map";
import { addSecrets } from "../providers/endpoint.ts";
import { type Environment, readVariable } from "../providers/environment.ts";
import type { Services } from "../services.ts";
import { getDataset } from "../store/catalog.ts";
import { eachExecution } from "../store/executions.ts";
import { isPruned } from "../store/pruned.ts";
import { getRun } from "../store/runs.ts";
import { isTraceExportOn, postToCollector, resolveCollector } from "./collector.ts";
import { loadTrace } from "./load.ts";
import { toOtlp } from "./otlp.ts";
import type { Trace } from "./trace.ts";

const TRACES_AT_ONCE = 8;
/** Well under the 4 MB at which many collectors stop. */
const BATCH_CHARS = 1_000_000;

async function* inBatches(traces: AsyncIterable<Trace>): AsyncGenerator<Trace[]> {
  let batch: Trace[] = [];
  let size = 0;
  for await (const trace of traces) {
    if (trace.spans.length === 0) continue;
    batch.push(trace);
    size += JSON.stringify(trace).length;
    if (size < BATCH_CHARS) continue;
    yield batch;
    [batch, size] = [[], 0];
  }
  if (batch.length > 0) yield batch;
}

async function sendTraces(services: Services, runId: number, env: Environment): Promise<void> {
  const collector = addSecrets(resolveCollector(env), await services.secrets.list());
  const serviceName = readVariable(env, "OTEL_SERVICE_NAME") ?? "plumbline";
  const run = await getRun(services, runId);
  const dataset = await getDataset(services, run.dataset_key);
  const traces = pMapIterable(
    eachExecution(services, run),
    (execution) => (isPruned(execution) ? pMapSkip : loadTrace(services, run, dataset, execution)),
    {
      concurrency: TRACES_AT_ONCE,
    },
  );
  for await (const batch of inBatches(traces)) {
    await postToCollector(collector, JSON.stringify(toOtlp(batch, serviceName)));
  }
}

/** Sends a run's traces over OTLP/HTTP, if an endpoint is set. It only reads the store, and logs a failure. */
export async function exportTraces(services: Services, runId: number): Promise<void> {
  const env = await services.environment();
  if (!isTraceExportOn(env)) return;
  await sendTraces(services, runId, env).catch((error) =>
    services.log.error(`Could not export the traces of run ${runId}`, error),
  );
}
