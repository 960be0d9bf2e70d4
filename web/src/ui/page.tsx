import { type ReactNode, useEffect } from "react";

interface PageProps {
  title: string;
  /** A line beside the heading. */
  summary?: ReactNode;
  actions?: ReactNode;
  children?: ReactNode;
}

export function Page({ title, summary, actions, children }: PageProps): ReactNode {
  useEffect(() => {
    document.title = `${title} · Plumbline`;
  }, [title]);
  return (
    <div className="stack page">
      <header className="heading">
        <h1>{title}</h1>
        {summary && <div className="muted">{summary}</div>}
        {actions && <div className="row actions">{actions}</div>}
      </header>
      {children}
    </div>
  );
}
