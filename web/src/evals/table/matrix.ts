import { queryOptions } from "@tanstack/react-query";
import type { InferRequestType } from "hono/client";
import type { MatrixResult } from "../../../../shared/history/matrix-cell.ts";
import { api, type Reply, read } from "../../api/client.ts";
import { LIVE_INTERVAL_MS, resultsKey, VERSIONS_SHOWN } from "../queries.ts";

export type Matrix = Reply<typeof api.matrix.$get>;
export type Row = Matrix["rows"][number];
export type Column = Matrix["columns"][number];
export type MatrixView = InferRequestType<typeof api.matrix.$get>["query"] & { subagent: string };

export const PAGE_ROWS = 50;

export function isUnfinished({ standing }: MatrixResult): boolean {
  return standing === "pending" || standing === "running";
}

/** While a run is going any page may change, as rows enter and leave a filter. */
export const matrixQuery = (view: MatrixView, page: number, isLive: boolean) =>
  queryOptions({
    queryKey: [...resultsKey(view.subagent), "matrix", view, page],
    queryFn: () =>
      read(
        api.matrix.$get({ query: { ...view, versions: VERSIONS_SHOWN, offset: page * PAGE_ROWS, limit: PAGE_ROWS } }),
      ),
    refetchInterval: ({ state }) =>
      (isLive || state.data?.rows.some(({ cells }) => Object.values(cells).flat().some(isUnfinished))) &&
      LIVE_INTERVAL_MS,
  });
