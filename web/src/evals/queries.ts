import { queryOptions } from "@tanstack/react-query";
import { api, type Reply, read } from "../api/client.ts";

export type Run = Reply<typeof api.runs.$get>["runs"][number];
export type VersionAggregate = Reply<(typeof api)["subagent-eval-aggregate"]["$get"]>["aggregates"][number];
export type Aggregate = NonNullable<Reply<(typeof api.runs)[":id"]["results"]["$get"]>["aggregate"]>;
export type Figures = Omit<Aggregate, "eval_set_total">;

export const VERSIONS_SHOWN = 20;
export const LIVE_INTERVAL_MS = 1000;

/** Starts the key of every query that a run can change. */
export const resultsKey = (dataset: string): string[] => ["results", dataset];

export const columnsQuery = (dataset: string) =>
  queryOptions({
    queryKey: [...resultsKey(dataset), "columns"],
    queryFn: () => read(api.matrix.columns.$get({ query: { subagent: dataset } })),
  });

export const aggregatesQuery = (dataset: string, before: string | undefined) =>
  queryOptions({
    queryKey: [...resultsKey(dataset), "aggregates", before],
    queryFn: () =>
      read(api["subagent-eval-aggregate"].$get({ query: { subagent: dataset, before, limit: VERSIONS_SHOWN } })),
    refetchInterval: ({ state }) => state.data?.aggregates.some(({ pending }) => pending > 0) && LIVE_INTERVAL_MS,
  });
