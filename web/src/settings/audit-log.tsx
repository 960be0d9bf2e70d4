import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { api, read } from "../api/client.ts";
import { datasetHref } from "../datasets/queries.ts";
import { experimentHref } from "../experiments/queries.ts";
import { formatTime, inWords } from "../format.ts";
import { hrefOf, useUrlState } from "../navigation.ts";
import { ExecutionLink, Table } from "../ui/content.tsx";
import { OlderPager } from "../ui/paging.tsx";
import { Panel } from "../ui/panel.tsx";
import { Empty, Loaded } from "../ui/states.tsx";

const PAGE_SIZE = 50;

type Details = Record<string, unknown>;

function linkedValue(name: string, { [name]: value, dataset }: Details): ReactNode {
  const text = typeof value === "string" ? value : JSON.stringify(value);
  if (name.endsWith("version") && typeof value === "number") return <Link href={`/config/${value}`}>v{value}</Link>;
  if (name === "execution_id") return <ExecutionLink id={Number(value)}>{text}</ExecutionLink>;
  if (name === "experiment") return <Link href={experimentHref(text)}>{text}</Link>;
  if (name === "dataset") return <Link href={datasetHref(text)}>{text}</Link>;
  if (name === "run_id" && typeof dataset === "string")
    return <Link href={hrefOf("/", { dataset, run: text })}>{text}</Link>;
  return typeof value === "object" ? <code>{text}</code> : text;
}

function EventDetails({ details }: { details: Details }): ReactNode {
  return (
    <dl className="event-details small">
      {Object.keys(details)
        .filter((name) => details[name] !== null)
        .sort()
        .map((name) => (
          <div key={name}>
            <dt className="muted">{inWords(name)}</dt> <dd>{linkedValue(name, details)}</dd>
          </div>
        ))}
    </dl>
  );
}

export function AuditLog(): ReactNode {
  const before = useUrlState().params.get("before") ?? undefined;
  const query = useQuery({
    queryKey: ["audit", before],
    queryFn: () => read(api.audit.$get({ query: { before, limit: PAGE_SIZE } })),
    staleTime: 0,
  });
  return (
    <Panel title="Who did what" summary="Newest first" flush>
      <Loaded query={query} what="the audit log">
        {({ events, next_before }) => (
          <>
            {events.length === 0 ? (
              <Empty title="No events">Launches, and changes to config, datasets and access, are recorded here.</Empty>
            ) : (
              <Table label="Audit log">
                <thead>
                  <tr>
                    <th>When</th>
                    <th>Who</th>
                    <th>What</th>
                    <th>Details</th>
                  </tr>
                </thead>
                <tbody className="events">
                  {events.map(({ id, at, caller, action, details }) => (
                    <tr key={id}>
                      <td className="muted">
                        <time dateTime={at} title={at}>
                          {formatTime(at)}
                        </time>
                      </td>
                      <td>{caller}</td>
                      <td className="mono">{action}</td>
                      <td>
                        <EventDetails details={details} />
                      </td>
                    </tr>
                  ))}
                </tbody>
              </Table>
            )}
            <OlderPager what="the audit log" next={next_before} />
          </>
        )}
      </Loaded>
    </Panel>
  );
}
