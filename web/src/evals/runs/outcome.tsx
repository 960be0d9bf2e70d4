import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Fragment } from "react";
import { api, read } from "../../api/client.ts";
import { inWords } from "../../format.ts";
import { Badge } from "../../ui/badge.tsx";
import { listShownMetrics, type MetricName } from "../metrics.ts";
import { type Aggregate, type Run, resultsKey } from "../queries.ts";

/** A run's own figures, once it has finished. */
export function useOutcome(run: Run) {
  return useQuery({
    queryKey: [...resultsKey(run.dataset), "run", run.id, run.finished_at],
    queryFn: async () =>
      (await read(api.runs[":id"].results.$get({ param: { id: String(run.id) }, query: { limit: 1 } }))).aggregate,
    enabled: run.state === "finished",
  });
}

export function StateBadge({ run: { state, halt }, figures }: { run: Run; figures?: Aggregate | null }): ReactNode {
  if (state !== "finished") return <Badge tone="info">{halt ? "stopping" : "running"}</Badge>;
  if (halt) {
    return (
      <Badge tone={halt.reason === "cancelled" ? "warn" : "bad"} title={halt.message}>
        {inWords(halt.reason)}
      </Badge>
    );
  }
  const { failed_model = 0, failed_infrastructure = 0 } = figures?.coverage.executions ?? {};
  const failed = failed_model + failed_infrastructure;
  return failed > 0 ? <Badge tone="bad">{failed} failed</Badge> : figures && <Badge>finished</Badge>;
}

export function RunScore({ metric, figures }: { metric: MetricName; figures: Aggregate }): ReactNode {
  return (
    <span className="number">
      {listShownMetrics(metric, figures).map(({ label, format, of }, index) => (
        <Fragment key={label}>
          {index > 0 && " "}
          <small className="muted">{label}</small> {format(of(figures))}
        </Fragment>
      ))}
    </span>
  );
}
