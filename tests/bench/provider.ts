import { setTimeout as sleep } from "node:timers/promises";
import type { RateReport } from "../../shared/pacing/rate-report.ts";
import { type LoopbackCall, type Scripted, startLoopbackProvider } from "../support/loopback-provider.ts";
import { type CallSize, type ProviderBehaviour, RateLimitModel, refillWaitMs } from "../support/rate-limit-model.ts";

export interface ProviderSetup extends ProviderBehaviour {
  latencyMs: number;
  outputTokens: number;
}

const ANSWER = JSON.stringify({ cmdline_items: ["whoami /all"], queries: [], count: 1 });

function rateHeaders(call: LoopbackCall, report: RateReport) {
  const headers: Record<string, string> = {};
  for (const [name, { limit, remaining }] of Object.entries(report.buckets)) {
    const fullInMs = Math.ceil(((limit - (remaining ?? 0)) / limit) * 60_000);
    const anthropic = call.vendor === "anthropic";
    const reset = anthropic ? new Date(Date.now() + fullInMs).toISOString() : `${fullInMs}ms`;
    for (const [part, value] of Object.entries({ limit, remaining, reset })) {
      const header = anthropic
        ? `anthropic-ratelimit-${name.replace("_", "-")}-${part}`
        : `x-ratelimit-${part}-${name}`;
      headers[header] = String(value);
    }
  }
  if (report.retry_after_ms !== null) headers["retry-after"] = String(report.retry_after_ms / 1000);
  return headers;
}

function newSession(setup: ProviderSetup) {
  const answered: CallSize[] = [];
  return { limiter: new RateLimitModel(setup), answered, refused: 0, firstRequestAt: Infinity, lastReplyAt: -Infinity };
}

/** The loopback provider behind the same rate limiter that the pacing simulation uses. */
export async function startLimitedProvider(setup: ProviderSetup) {
  let session = newSession(setup);

  async function reply(call: LoopbackCall): Promise<Scripted> {
    // Thousands of articles would otherwise stay in memory.
    server.calls.length = 0;
    const input = call.inputTokens;
    const size = { guessed: input, input, cached: 0, output: setup.outputTokens, cap: call.maxOutputTokens ?? 0 };
    session.firstRequestAt = Math.min(session.firstRequestAt, call.arrivedAt);
    const arrival = session.limiter.arrive(size, call.arrivedAt);
    if ("refused" in arrival) {
      session.refused += 1;
      return { fault: "throttled", headers: rateHeaders(call, arrival.refused) };
    }
    if (setup.latencyMs > 0) await sleep(setup.latencyMs);
    session.answered.push(size);
    session.lastReplyAt = Date.now();
    const headers = rateHeaders(call, arrival.reply(session.lastReplyAt));
    return { text: ANSWER, usage: { output: size.output }, headers };
  }

  const server = await startLoopbackProvider({ reply });
  return {
    env: server.env,
    close: server.close,
    /** What was seen since the last call of this, which also fills the buckets again. */
    takeFigures() {
      const [rejection] = server.rejections;
      if (rejection)
        throw new Error(`The loopback provider could not read a request, so figures would mislead: ${rejection}`);
      const { answered, refused, firstRequestAt, lastReplyAt } = session;
      session = newSession(setup);
      const floorMs = refillWaitMs(setup.limits, answered) + setup.latencyMs;
      return { answered: answered.length, refused, spanMs: Math.max(0, lastReplyAt - firstRequestAt), floorMs };
    },
  };
}
