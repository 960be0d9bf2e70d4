import type { RequestListener } from "node:http";
import { resolve } from "node:path";
import { getRequestListener } from "@hono/node-server";
import { createScheduler } from "../../functions/scheduler/handler.ts";
import { createWorker } from "../../functions/worker/handler.ts";
import { listUnfinishedRuns } from "../../shared/runs/remaining-work.ts";
import { sweep } from "../../shared/runs/sweep.ts";
import { createServices } from "../../shared/services.ts";
import { isTraceExportOn } from "../../shared/traces/collector.ts";
import { watchBaseline } from "./baseline-watch.ts";
import { watchConfig } from "./config-watch.ts";
import { HeldDataDirectory } from "./data-directory.ts";
import { importDiagnosisFiles } from "./diagnosis-files.ts";
import type { Emulators } from "./emulators.ts";
import { serveExampleAssistant } from "./example-assistant.ts";
import { finishHaltedRuns } from "./halted-runs.ts";
import { trackInvocations } from "./invocations.ts";
import { createVariableSelector } from "./launch-variables.ts";
import type { Listener } from "./listener.ts";
import { skipOrphanedCalls } from "./orphaned-calls.ts";
import { pollQueue } from "./queue-poller.ts";
import { createLocalServer } from "./server.ts";
import { writeServerRecord } from "./server-record.ts";
import { SpendingPolicy } from "./spending.ts";
import type { LocalStack, StackOptions } from "./stack.ts";

const SWEEP_INTERVAL_MS = 3000;

interface Foundation {
  emulators: Emulators;
  listener: Listener;
  serve(handler: RequestListener): void;
  cleanup: AsyncDisposableStack;
}

/** Puts the real handlers on the emulators. Whatever it starts is stopped through `cleanup`, last first. */
export async function startHandlers(
  { emulators, listener, serve, cleanup }: Foundation,
  options: StackOptions,
): Promise<Omit<LocalStack, "stop">> {
  const { connection, env: resources } = emulators;
  let isStopping = false;
  // Work that is cut off by a stop fails on closed connections, and is taken up again at the next start.
  const log = { error: (message: string, error: Error) => isStopping || options.warn(`${message}: ${error.stack}`) };

  const example = cleanup.adopt(await serveExampleAssistant(options.env), (each) => each.stop());
  // The ARNs are dropped, so that nothing here can reach an AWS account.
  const env = { ...example.env, ...options.env, ...resources, SECRET_ARN: undefined, NIGHTLY_TOPIC_ARN: undefined };
  const services = createServices(env, log, connection);
  const onError = (error: unknown): void => services.log.error("The embedded stack hit a fault", error as Error);
  const warn = (message: string): void => options.warn(services.secrets.latest.scrub(message));

  const dataDirectory = new HeldDataDirectory(options.dataDir);
  const baselineSource = {
    warn,
    get dataDir() {
      return dataDirectory.path;
    },
  };
  const watchers = [watchConfig(services, { ...options, warn }), watchBaseline(services, baselineSource)];
  const syncConfig = async (): Promise<void> => void (await Promise.all(watchers.map((sync) => sync())));
  await syncConfig();
  await importDiagnosisFiles(services, options.dataDir, warn);

  const mode = options.spending ?? "always";
  const orphanedRuns = mode === "always" ? [] : await listUnfinishedRuns(services);
  const spending = new SpendingPolicy(
    mode,
    orphanedRuns.filter(({ halt }) => !halt).map(({ id }) => id),
  );
  if (spending.isPaused) await finishHaltedRuns(services, spending).catch(onError);
  const worker = skipOrphanedCalls(services, spending, createWorker(services));
  const { handler, untilIdle } = trackInvocations(options.wrapWorker?.(worker) ?? worker);
  const polling = { connection, handler, onError };
  const workPoller = pollQueue({
    ...polling,
    queueUrl: resources.QUEUE_URL,
    shouldHold: ({ body }) => spending.shouldHold(body),
  });
  const pollers = [workPoller, pollQueue({ ...polling, queueUrl: resources.DEAD_LETTER_QUEUE_URL })];
  const scheduler = createScheduler(services);
  const runSweep = (): Promise<void> => {
    if (mode === "always") return scheduler({ task: "sweep" });
    return spending.isPaused ? finishHaltedRuns(services, spending) : sweep(services, (id) => spending.isOrphaned(id));
  };
  const sweeps = setTimeout(async () => {
    await runSweep().catch(onError);
    if (!isStopping) sweeps.refresh();
  }, SWEEP_INTERVAL_MS);
  cleanup.defer(async () => {
    // A run's traces are exported just after it finishes, which is when a one-shot command stops.
    if (isTraceExportOn(env)) await untilIdle();
    isStopping = true;
    clearTimeout(sweeps);
    await Promise.all(pollers.map((poller) => poller.stop()));
  });

  const { server, url } = listener;
  const app = createLocalServer(services, {
    holder: { url, config_dir: resolve(options.configDir) },
    dataDirectory,
    syncConfig,
    selectVariables: createVariableSelector(options.env),
    spending,
    onFollow(followed) {
      if (spending.recordFollower(followed)) void workPoller.releaseHeld();
    },
  });
  let lastVisitAt = 0;
  let openResponseCount = 0;
  serve(getRequestListener(app.fetch));
  server.on("request", (_request, response) => {
    openResponseCount++;
    response.once("close", () => {
      openResponseCount--;
      lastVisitAt = Date.now();
    });
  });
  await writeServerRecord(options.dataDir, url);
  cleanup.defer(() => dataDirectory.release());

  return {
    url,
    services,
    fetch: async (input, init) => app.fetch(new Request(input, init)),
    async fire(event) {
      await syncConfig().catch(onError);
      await scheduler(event).catch(onError);
    },
    lastVisitAt: () => (openResponseCount > 0 ? Date.now() : lastVisitAt),
  };
}
