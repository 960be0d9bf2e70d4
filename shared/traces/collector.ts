import { unescape as percentDecode } from "node:querystring";
import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { BadInputError, UnavailableError } from "../errors.ts";
import { parseJson } from "../extraction/json.ts";
import { retryDelayMs } from "../pacing/retry.ts";
import { Credentials } from "../providers/credentials.ts";
import { type Endpoint, resolveHttpTarget } from "../providers/endpoint.ts";
import { type Environment, parseAddress, readVariable } from "../providers/environment.ts";
import { isSuccess } from "../providers/protocols/errors.ts";
import { JSON_HEADERS } from "../providers/protocols/protocol.ts";
import { send } from "../providers/send.ts";
import { isTransient } from "../scoring/failure.ts";
import { findEnvironmentSecrets } from "../secrets/configured.ts";

const TIMEOUT_SECONDS = 10;
const TRIES = 3;
const LONGEST_WAIT_MS = 5000;

const PartialSuccess = z.object({
  partialSuccess: z.object({ rejectedSpans: z.coerce.number().positive(), errorMessage: z.string().catch("") }),
});

/** The variable for traces wins over the one for every signal. */
function variableFor(env: Environment, setting: "ENDPOINT" | "HEADERS"): string | undefined {
  return [`OTEL_EXPORTER_OTLP_TRACES_${setting}`, `OTEL_EXPORTER_OTLP_${setting}`].find((name) =>
    readVariable(env, name),
  );
}

export function isTraceExportOn(env: Environment): boolean {
  const isOff =
    readVariable(env, "OTEL_SDK_DISABLED")?.toLowerCase() === "true" ||
    readVariable(env, "OTEL_TRACES_EXPORTER") === "none";
  return !isOff && variableFor(env, "ENDPOINT") !== undefined;
}

function readHeaders(env: Environment): Record<string, string> {
  const variable = variableFor(env, "HEADERS");
  const pairs = (readVariable(env, variable) ?? "").split(",").filter((pair) => pair.trim() !== "");
  return Object.fromEntries(
    pairs.map((pair) => {
      const [name = "", ...value] = pair.split("=");
      if (value.length === 0) throw new BadInputError(`${variable} must be name=value pairs, separated by commas`);
      return [name.trim().toLowerCase(), percentDecode(value.join("=").trim())];
    }),
  );
}

/** A collector is called as a team's own agent is: no redirect is followed, and no key reaches an error. */
export function resolveCollector(env: Environment): Endpoint {
  const variable = variableFor(env, "ENDPOINT") ?? "OTEL_EXPORTER_OTLP_ENDPOINT";
  const url = parseAddress(readVariable(env, variable) ?? "", variable);
  if (!variable.includes("TRACES")) url.pathname = `${url.pathname.replace(/\/$/, "")}/v1/traces`;
  const headers = readHeaders(env);
  const endpoint = resolveHttpTarget({ type: "http", url: url.href, timeout_seconds: TIMEOUT_SECONDS }, env);
  return { ...endpoint, credentials: new Credentials(url, findEnvironmentSecrets(env), () => headers) };
}

export async function postToCollector(collector: Endpoint, body: string): Promise<void> {
  for (let tries = 1; ; tries++) {
    const { response, failure, rate } = await send(collector, { url: collector.url, headers: JSON_HEADERS, body });
    if (response && isSuccess(response)) {
      const refused = PartialSuccess.safeParse(parseJson(response.body)).data?.partialSuccess;
      if (!refused) return;
      throw new UnavailableError(`The collector refused ${refused.rejectedSpans} spans: ${refused.errorMessage}`);
    }
    if (tries === TRIES || !failure || !isTransient(failure)) throw new UnavailableError(failure?.message);
    await sleep(Math.min(retryDelayMs(tries, rate.retry_after_ms, Math.random), LONGEST_WAIT_MS));
  }
}
