import { useQuery } from "@tanstack/react-query";
import { useUrlState } from "../navigation.ts";
import { aggregatesQuery, columnsQuery } from "./queries.ts";

/** The table, the cards and the chart all show the same stretch of versions, which the URL's `before` moves. */
export function useHistory(dataset: string) {
  const before = useUrlState().params.get("before") ?? undefined;
  const aggregates = useQuery(aggregatesQuery(dataset, before));
  const columns = useQuery(columnsQuery(dataset));
  const committed = columns.data?.baseline;
  // As when a team's own articles have taken the place of the shipped ones.
  const isBaselineUnrelated = committed?.aggregate.total_articles === 0;
  return { before, aggregates, columns, baseline: isBaselineUnrelated ? null : committed, isBaselineUnrelated };
}
