import type { RequestListener } from "node:http";
import type { ScheduledEvent } from "../../functions/scheduler/handler.ts";
import type { Worker } from "../../functions/worker/handler.ts";
import type { Environment } from "../../shared/providers/environment.ts";
import type { Services } from "../../shared/services.ts";
import type { ConfigSource } from "./config-watch.ts";
import { startEmulators } from "./emulators.ts";
import { listenOnLoopback } from "./listener.ts";
import { localStateDir } from "./server-record.ts";
import type { SpendingMode } from "./spending.ts";

export interface StackOptions extends ConfigSource {
  dataDir: string;
  /** 0 takes any free port. */
  port: number;
  env: Environment;
  /** When provider, judge and target calls may be made. The default is `always`. */
  spending?: SpendingMode;
  /** Stands between the queue and the worker, to watch or disturb deliveries. */
  wrapWorker?(worker: Worker): Worker;
}

export interface LocalStack {
  url: string;
  services: Services;
  /** Calls the server without a socket. */
  fetch: typeof fetch;
  /** Calls the scheduler's handler. */
  fire(event: ScheduledEvent): Promise<void>;
  /** When another process last had a request open, in epoch milliseconds. */
  lastVisitAt(): number;
  stop(): Promise<void>;
}

/** The whole application in this process, with its state under `<dataDir>/local`. */
export async function startStack(options: StackOptions): Promise<LocalStack> {
  await using cleanup = new AsyncDisposableStack();
  const listener = cleanup.adopt(await listenOnLoopback(options.port), (each) => each.close());
  // The port is open from here on, and a request that nothing takes would hang for good.
  const { promise: ready, resolve: serve } = Promise.withResolvers<RequestListener>();
  listener.server.on("request", async (request, response) => (await ready)(request, response));
  // The emulators load on their own thread while the handlers load on this one.
  const [emulators, { startHandlers }] = await Promise.all([
    startEmulators(localStateDir(options.dataDir)),
    import("./handlers.ts"),
  ]);
  cleanup.defer(() => emulators.stop());
  const stack = await startHandlers({ emulators, listener, serve, cleanup }, options);

  const running = cleanup.move();
  return { ...stack, stop: () => running.disposeAsync() };
}
