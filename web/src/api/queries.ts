import { queryOptions } from "@tanstack/react-query";
import { api, type Reply, read } from "./client.ts";

export type DatasetEntry = Reply<typeof api.datasets.$get>["datasets"][number];
export type CaseEntry = Reply<(typeof api)["subagent-eval-articles"]["$get"]>["articles"][number];

export const datasetsQuery = queryOptions({ queryKey: ["datasets"], queryFn: () => read(api.datasets.$get()) });

export const casesQuery = (dataset: string) =>
  queryOptions({
    queryKey: ["cases", dataset],
    queryFn: () => read(api["subagent-eval-articles"].$get({ query: { subagent: dataset } })),
  });
