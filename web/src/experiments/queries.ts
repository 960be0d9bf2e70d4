import { queryOptions } from "@tanstack/react-query";
import type { Verdict } from "../../../shared/verdicts/verdict.ts";
import { api, type Reply, read } from "../api/client.ts";
import { hrefOf, type Params, verdictHref } from "../navigation.ts";

export type Experiment = Reply<typeof api.experiment.$get>;
export type Run = Reply<typeof api.runs.$get>["runs"][number];

const LIVE_INTERVAL_MS = 1500;

export function experimentHref(name: string): string {
  return hrefOf("/experiments/view", { name });
}

export function againstBaselineHref(experiment: string, filters: Params = {}): string {
  return verdictHref({ a: "baseline", b: `experiment:${experiment}`, ...filters });
}

export const baselineQuery = queryOptions({ queryKey: ["baseline"], queryFn: () => read(api.baseline.$get()) });

export const experimentsQuery = (query: { before?: string; limit: number }) =>
  queryOptions({ queryKey: ["experiments", query], queryFn: () => read(api.experiments.$get({ query })) });

export const experimentQuery = (name: string) =>
  queryOptions({
    queryKey: ["experiment", name],
    queryFn: () => read(api.experiment.$get({ query: { name } })),
    refetchInterval: ({ state }) =>
      (state.data?.overall.status === "running" || hasRunningGate(state.data?.overall.baseline?.gates)) &&
      LIVE_INTERVAL_MS,
  });

export const runListQuery = (query: { dataset?: string; config_version?: number; before?: string; limit: number }) =>
  queryOptions({
    // A launch refreshes every key that starts with its dataset's runs.
    queryKey: ["runs", query.dataset, "list", query],
    queryFn: () => read(api.runs.$get({ query })),
    refetchInterval: ({ state }) => state.data?.runs.some((run) => run.state !== "finished") && LIVE_INTERVAL_MS,
  });

export const verdictQuery = (query: { baseline: string; candidate: string; dataset?: string; tolerance?: string }) =>
  queryOptions({
    queryKey: ["verdict", query],
    queryFn: () => read(api.verdict.$get({ query })),
    staleTime: 0,
    refetchInterval: ({ state }) =>
      state.data !== undefined && (pendingIn(state.data) > 0 || hasRunningGate(state.data.gates)) && LIVE_INTERVAL_MS,
  });

export function pendingIn({ datasets }: Verdict): number {
  const sides = datasets.flatMap(({ coverage }) => [coverage.baseline, coverage.candidate]);
  return sides.reduce((sum, { executions }) => sum + executions.pending, 0);
}

function hasRunningGate(gates: Verdict["gates"] = []): boolean {
  return gates.some(({ decision, fault }) => decision === null && fault === null);
}
