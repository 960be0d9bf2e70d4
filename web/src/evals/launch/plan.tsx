import type { ReactNode } from "react";
import type { api, Reply } from "../../api/client.ts";
import { formatCost, formatDuration, formatNumber } from "../../format.ts";
import { Notice } from "../../ui/states.tsx";

type Plan = Reply<typeof api.plan.$post>["plans"][number];

function linesOf({ estimate, dispatch_window_seconds: window, ...plan }: Plan): [string, string][] {
  const tokens = estimate ? estimate.input_tokens + estimate.output_tokens : 0;
  const lines: Record<string, string | false> = {
    Model: `${plan.provider} / ${plan.model}`,
    Config: plan.config_version === null ? "a new version" : `v${plan.config_version}`,
    "Dispatch window": window !== null && formatDuration(window * 1000),
    "Estimated time": estimate?.duration_seconds ? formatDuration(Math.ceil(estimate.duration_seconds) * 1000) : false,
    "Estimated tokens": tokens > 0 && formatNumber(tokens),
    "Estimated cost": estimate !== null && formatCost(estimate.cost_usd),
  };
  return Object.entries(lines).flatMap(([label, value]) => (value ? [[label, value]] : []));
}

export function PlanSummary({ plan }: { plan: Plan }): ReactNode {
  return (
    <section className="stack tight" aria-label="Plan">
      <dl className="plan">
        {linesOf(plan).map(([label, value]) => (
          <div key={label}>
            <dt className="muted">{label}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      {plan.refusal ? <Notice tone="bad">{plan.refusal}</Notice> : <small className="muted">{plan.billing}</small>}
    </section>
  );
}
