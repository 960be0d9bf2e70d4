import type { ReactNode } from "react";
import { Link, useLocation } from "wouter";
import { isRefusal } from "../api/client.ts";
import type { Tone } from "./badge.tsx";
import { Icon, type IconName } from "./icon.tsx";

const ICONS: Record<Tone, IconName> = { good: "check", warn: "warning", bad: "warning", info: "info", neutral: "info" };

export function Loading({ what }: { what: string }): ReactNode {
  return (
    <p className="state loading" role="status">
      Loading {what}…
    </p>
  );
}

/** The children say what to do next. */
export function Empty({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <div className="state">
      <strong>{title}</strong>
      <p>{children}</p>
    </div>
  );
}

interface NoticeProps {
  tone?: Tone;
  action?: ReactNode;
  children: ReactNode;
}

export function Notice({ tone = "info", action, children }: NoticeProps): ReactNode {
  return (
    <div className="notice" data-tone={tone} role={tone === "bad" ? "alert" : undefined}>
      <Icon name={ICONS[tone]} />
      <div>{children}</div>
      {action}
    </div>
  );
}

interface Query<Data> {
  data: Data | undefined;
  error: Error | null;
  refetch(): unknown;
}

/** For a query whose data is an extra: it shows only a failed first load. */
export function LoadFailure({ query, what }: { query: Query<unknown>; what: string }): ReactNode {
  const [, section] = useLocation()[0].split("/");
  if (!query.error || query.data !== undefined) return null;
  const action = isRefusal(query.error) ? (
    <Link href={`/${section}`}>Start over</Link>
  ) : (
    <button type="button" onClick={() => query.refetch()}>
      Try again
    </button>
  );
  return (
    <Notice tone="bad" action={action}>
      Could not load {what}. {query.error.message}
    </Notice>
  );
}

interface LoadedProps<Data> {
  query: Query<Data>;
  /** Completes "Loading …" and "Could not load …". */
  what: string;
  children(data: Data): ReactNode;
}

export function Loaded<Data>({ query, what, children }: LoadedProps<Data>): ReactNode {
  if (query.data !== undefined) return children(query.data);
  return query.error ? <LoadFailure query={query} what={what} /> : <Loading what={what} />;
}
