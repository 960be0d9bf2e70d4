import { statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { DataDirInUseError } from "../infra/local/emulators.ts";
import { findLocalServer, type Holder, KEEP_ALIVE_PATH } from "../infra/local/server-record.ts";
import type { SpendingMode } from "../infra/local/spending.ts";
import { type LocalStack, startStack } from "../infra/local/stack.ts";
import { resolveRealPath } from "../shared/config-files/real-path.ts";
import { BadInputError, UnavailableError } from "../shared/errors.ts";
import { parseAddress } from "../shared/providers/environment.ts";
import { type Api, createClient } from "./client.ts";
import { folderOptions, type GlobalOptions } from "./options.ts";
import { notify } from "./output.ts";

export interface Connection extends AsyncDisposable {
  api: Api;
  /** The server reads the same config folder as this command, so its agents need not be sent. */
  sharesConfig: boolean;
  /** The stack is this process's own, and stops with it. */
  isEmbedded: boolean;
}

const HOLDER_WAIT_MS = 60_000;
/** Longer than the gap between a guest's first two requests; the second stays open. */
const GUEST_IDLE_MS = 1500;
const NETWORK_TRIES = 4;

export function startLocalStack(options: GlobalOptions, port: number, spending: SpendingMode): Promise<LocalStack> {
  if (statSync(options.data, { throwIfNoEntry: false })?.isFile()) {
    throw new BadInputError(`--data ${options.data}: is a file; name a folder`);
  }
  const source = { configDir: options.config, ...folderOptions(options), warn: notify };
  return startStack({ ...source, dataDir: options.data, port, spending, env: process.env });
}

/** Repeats only what is safe to repeat: reads, and requests with an idempotency key. */
export const fetchPatiently: typeof fetch = async (input, init) => {
  const isRepeatable = init?.method === "GET" || new Headers(init?.headers).has("Idempotency-Key");
  for (let tries = 1; ; tries++) {
    const response = await fetch(input, init).catch(() => null);
    const isPassing = !response || [502, 503, 504].includes(response.status);
    if (isPassing && isRepeatable && tries < NETWORK_TRIES) await sleep(250 * 2 ** tries);
    else if (response) return response;
    else
      throw new UnavailableError(`${new URL(String(input)).origin} does not answer; check that the server is running`);
  }
};

function remote(url: string, sharesConfig: boolean, send = fetchPatiently): Connection {
  return { api: createClient(url, send), sharesConfig, isEmbedded: false, async [Symbol.asyncDispose]() {} };
}

async function connectAsGuest({ url, config_dir }: Holder, options: GlobalOptions): Promise<Connection> {
  const keepAlive = await fetchPatiently(`${url}${KEEP_ALIVE_PATH}`);
  return {
    ...remote(url, resolveRealPath(config_dir) === resolveRealPath(options.config)),
    // It rejects if the holder was killed.
    [Symbol.asyncDispose]: async () => keepAlive.body?.cancel().catch(() => {}),
  };
}

function embedded(stack: LocalStack): Connection {
  const hasGuests = (): boolean => Date.now() - stack.lastVisitAt() < GUEST_IDLE_MS;
  return {
    api: createClient(stack.url, stack.fetch),
    sharesConfig: true,
    isEmbedded: true,
    async [Symbol.asyncDispose]() {
      // Another command on the same data folder is using this process as its server.
      while (hasGuests()) await sleep(100);
      await stack.stop();
    },
  };
}

/** The origin of `--server`, for what only a deployment has. */
export function serverOf({ server }: GlobalOptions): string {
  if (!server) throw new BadInputError("Name the deployment with --server; the local server needs no sign-in or token");
  return parseAddress(server, "--server").origin;
}

/**
 * `--server`, or else the server that holds `--data`, or else an embedded stack until the connection is disposed.
 * That stack makes provider, judge and target calls only while some command follows a run.
 */
export async function connect(options: GlobalOptions): Promise<Connection> {
  if (options.server) {
    const server = serverOf(options);
    const { withCredentials } = await import("./credentials.ts");
    return remote(server, false, withCredentials(server, fetchPatiently));
  }
  const deadline = Date.now() + HOLDER_WAIT_MS;
  while (Date.now() < deadline) {
    const holder = await findLocalServer(options.data);
    if (holder) return connectAsGuest(holder, options);
    try {
      return embedded(await startLocalStack(options, 0, "while-followed"));
    } catch (error) {
      // Its holder is starting or stopping.
      if (!(error instanceof DataDirInUseError)) throw error;
      await sleep(100);
    }
  }
  throw new BadInputError(`${options.data} is held by a process that does not answer; stop it, or pass another --data`);
}
