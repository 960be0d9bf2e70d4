import { keepPreviousData, useQuery, useQueryClient } from "@tanstack/react-query";
import { useEffect, useRef } from "react";
import { api, read } from "../../api/client.ts";
import { LIVE_INTERVAL_MS, type Run, resultsKey } from "../queries.ts";

/** Often enough to notice a run from the command line or from a colleague. */
const IDLE_INTERVAL_MS = 10_000;

export const RUNS_SHOWN = { first: 4, step: 12, most: 100 };

export const runsKey = (dataset: string): string[] => ["runs", dataset];

export function intervalFor(runs: Run[] = []): number {
  return runs.some(({ state }) => state !== "finished") ? LIVE_INTERVAL_MS : IDLE_INTERVAL_MS;
}

/** Follows a dataset's latest runs, and has its results loaded again whenever one starts or ends. */
export function useRuns(dataset: string, limit: number) {
  const client = useQueryClient();
  const runs = useQuery({
    queryKey: [...runsKey(dataset), "latest", limit],
    queryFn: () => read(api.runs.$get({ query: { dataset, limit } })),
    refetchInterval: ({ state }) => intervalFor(state.data?.runs),
    placeholderData: keepPreviousData,
  });

  const signature = runs.data?.runs.map(({ id, finished_at }) => `${id} ${finished_at}`).join();
  const seen = useRef(signature);
  useEffect(() => {
    const hasChanged = seen.current !== undefined && seen.current !== signature;
    seen.current = signature;
    if (hasChanged) void client.invalidateQueries({ queryKey: resultsKey(dataset) });
  }, [client, dataset, signature]);
  return runs;
}
