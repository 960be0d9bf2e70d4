import type { ReactNode } from "react";
import { formatCost, formatDuration, formatNumber, NONE } from "../format.ts";
import { Badge } from "../ui/badge.tsx";
import { Table } from "../ui/content.tsx";
import { FailureBadge } from "../ui/result-badges.tsx";
import type { Detail } from "./queries.ts";
import { Section } from "./section.tsx";

export function Attempts({ attempts }: { attempts: Detail["attempts"] }): ReactNode {
  if (attempts.length === 0) return null;
  return (
    <Section title="Attempts" count={attempts.length}>
      <div className="framed">
        <Table label="Attempts">
          <thead>
            <tr>
              <th>Call</th>
              <th>Started</th>
              <th>Outcome</th>
              <th className="number">HTTP</th>
              <th className="number">Tokens in, out</th>
              <th className="number">List cost</th>
              <th className="number">Duration</th>
            </tr>
          </thead>
          <tbody>
            {attempts.map(({ attempt, role, model, delivery, failure, usage, ...call }) => (
              <tr key={attempt}>
                <th scope="row">
                  {attempt}. {role} {model !== role && <small className="muted">{model}</small>}
                </th>
                <td>{new Date(call.started_at).toLocaleTimeString()}</td>
                <td>
                  {failure ? <FailureBadge reason={failure.reason} /> : <Badge tone="good">answered</Badge>}{" "}
                  {delivery !== "live" && <Badge>{delivery}</Badge>}
                  {failure && <p className="small muted">{failure.message}</p>}
                </td>
                <td className="number">{call.http_status ?? NONE}</td>
                <td className="number">
                  {usage ? `${formatNumber(usage.input_tokens)} → ${formatNumber(usage.output_tokens)}` : NONE}
                </td>
                <td className="number">{failure && !usage ? NONE : formatCost(call.list_cost_usd)}</td>
                <td className="number">{formatDuration(call.duration_ms)}</td>
              </tr>
            ))}
          </tbody>
        </Table>
      </div>
    </Section>
  );
}
