import { once } from "node:events";
import { DataDirInUseError } from "../../infra/local/emulators.ts";
import { findLocalServer } from "../../infra/local/server-record.ts";
import type { LocalStack } from "../../infra/local/stack.ts";
import { BadInputError } from "../../shared/errors.ts";
import { startLocalStack } from "../connection.ts";
import { ExitCode } from "../exit-code.ts";
import type { GlobalOptions } from "../options.ts";
import { notify, print } from "../output.ts";

interface ServeOptions extends GlobalOptions {
  port: number;
  nightly?: string;
}

/** Reads the schedule now, so that a bad one is refused before anything starts. */
async function prepareNightly(configDir: string, environment: string): Promise<(stack: LocalStack) => void> {
  const { readNightly, scheduleNightly } = await import("../../infra/local/nightly.ts");
  const nightly = readNightly(configDir, environment);
  return (stack) => notify(`The next nightly run is at ${scheduleNightly(stack, nightly).nextRun()?.toISOString()}`);
}

export async function serve(options: ServeOptions): Promise<ExitCode> {
  if (options.server) throw new BadInputError("serve starts a server of its own; leave out --server");
  const holder = await findLocalServer(options.data);
  if (holder)
    throw new DataDirInUseError(`${holder.url} already serves ${options.data}; use it, or pass another --data`);

  const keepNightly = options.nightly ? await prepareNightly(options.config, options.nightly) : null;
  const stack = await startLocalStack(options, options.port, "always");
  keepNightly?.(stack);
  const { url, stop } = stack;
  const addresses = { url, console: `${url}/mlops/agent-evals`, api: `${url}/api/openapi.json`, mcp: `${url}/mcp` };
  print(options, addresses, () =>
    [
      `Plumbline is running at ${url}`,
      `  Console  ${addresses.console}`,
      `  API      ${addresses.api}`,
      `  MCP      ${addresses.mcp}`,
    ].join("\n"),
  );
  await Promise.race([once(process, "SIGINT"), once(process, "SIGTERM")]);
  await stop();
  return ExitCode.done;
}
