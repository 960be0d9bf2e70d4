import { type ReactNode, useId } from "react";
import { Icon } from "./icon.tsx";

interface PanelProps {
  title: string;
  summary?: ReactNode;
  actions?: ReactNode;
  /** No padding, for a table that runs from edge to edge. */
  flush?: boolean;
  /** Makes the panel collapsible. While it is closed its children are not mounted, so they load nothing. */
  fold?: { isOpen: boolean; onToggle(isOpen: boolean): void };
  children: ReactNode;
}

export function Panel({ title, summary, actions, flush, fold, children }: PanelProps): ReactNode {
  const headingId = useId();
  const isOpen = fold?.isOpen ?? true;
  return (
    <section className="panel" aria-labelledby={headingId}>
      <header className="heading">
        <h2 id={headingId}>
          {fold ? (
            <button type="button" className="fold" aria-expanded={isOpen} onClick={() => fold.onToggle(!isOpen)}>
              <Icon name="chevron" />
              {title}
            </button>
          ) : (
            title
          )}
        </h2>
        {summary && <div className="muted">{summary}</div>}
        {isOpen && actions && <div className="row actions">{actions}</div>}
      </header>
      {isOpen && <div className={flush ? "panel-body" : "panel-body padded stack"}>{children}</div>}
    </section>
  );
}
