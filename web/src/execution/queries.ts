import { queryOptions } from "@tanstack/react-query";
import { api, type Reply, read } from "../api/client.ts";

export type Detail = Reply<(typeof api.executions)[":id"]["$get"]>;
export type Result = Detail["result"];
export type PlacedItem = Detail["items"][number];
export type Diagnosis = Reply<(typeof api.evals)[":id"]["diagnoses"]["$get"]>[number];

const WHILE_PENDING_MS = 1000;
/** An agent may save one at any time. */
const DIAGNOSES_INTERVAL_MS = 4000;

export const detailQuery = (id: string) =>
  queryOptions({
    queryKey: ["execution", id],
    queryFn: () => read(api.executions[":id"].$get({ param: { id: encodeURIComponent(id) } })),
    refetchInterval: ({ state }) => state.data?.result.status === "pending" && WHILE_PENDING_MS,
    staleTime: 0,
  });

export const diagnosesQuery = (id: number) =>
  queryOptions({
    queryKey: ["diagnoses", id],
    queryFn: () => read(api.evals[":id"].diagnoses.$get({ param: { id: String(id) } })),
    refetchInterval: DIAGNOSES_INTERVAL_MS,
  });

export const unattachedQuery = queryOptions({
  queryKey: ["diagnoses", "unattached"],
  queryFn: () => read(api.evals["unattached-diagnoses"].$get()),
});

export const traceQuery = ({ execution_id: id, attempts, status }: Result) =>
  queryOptions({
    queryKey: ["trace", id, attempts, status],
    queryFn: () => read(api.executions[":id"].trace.$get({ param: { id: String(id) } })),
  });

/** A case's replicates in a run, or else in the baseline. */
export const cellQuery = (subagent: string, case_id: string, run?: number) =>
  queryOptions({
    queryKey: ["results", subagent, "cell", case_id, run],
    queryFn: () => read(api.matrix.cell.$get({ query: { subagent, case_id, run } })),
  });
