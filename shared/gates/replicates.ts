import { isDeepStrictEqual } from "node:util";
import type { ConfigContent } from "../config/agent.ts";
import { ADDRESS_FIELDS } from "../config/agent.ts";
import { LaunchRequest } from "../runs/launch-request.ts";
import type { Run } from "../runs/run.ts";
import type { ReplicateRequest } from "../verdicts/gate.ts";

/** The part of a launch request that says which config to call. */
export type ConfigChoice = Partial<Pick<LaunchRequest, "config_version" | "agents" | "revision" | "overrides">>;

/** What `TARGET_REVISION` is until someone sets it. It vouches for no code. */
const UNKNOWN_REVISION = "unknown";

/**
 * How to call the baseline's agent again, or null when that cannot be done. Under the candidate's own config it must
 * not be: that would call the candidate under another name, and pass a provider's drift off as a flaky baseline.
 */
export function baselineConfigChoice(
  agent: string | null,
  baseline: ConfigContent,
  candidate: ConfigContent,
): ConfigChoice | null {
  if (agent !== null) {
    const was = baseline.agents[agent];
    return was && !isDeepStrictEqual(was, candidate.agents[agent])
      ? { agents: { ...candidate.agents, [agent]: was } }
      : null;
  }
  const [was, now] = [baseline.http_target, candidate.http_target];
  const isSameCode = was && was.revision === now?.revision && was.revision !== UNKNOWN_REVISION;
  if (!isSameCode || (was.url !== undefined && ADDRESS_FIELDS.some((field) => was[field] !== now[field]))) return null;
  if (was.model === now.model && isDeepStrictEqual(was.prompt_overrides, now.prompt_overrides)) return null;
  const prompts = Object.entries(was.prompt_overrides ?? {}).map(([name, system]) => [name, { system }]);
  const overrides = { model: was.model, prompts: Object.fromEntries(prompts) };
  return { agents: candidate.agents, revision: was.revision, overrides };
}

/** Further replicates keep the first run's throttle and cost cap. They are never batched: each round could take a day. */
export function replicatesRequest(
  first: Run,
  config: ConfigChoice,
  wanted: readonly ReplicateRequest[],
): LaunchRequest {
  return LaunchRequest.parse({
    ...config,
    datasets: [first.dataset],
    cases: wanted.flatMap(({ case_id, count }) => Array(count).fill(case_id)),
    throttle_seconds: first.pacing.mode === "throttle" ? first.pacing.seconds : undefined,
    max_cost_usd: first.cost_cap?.max_usd,
  });
}
