import type { ReactNode } from "react";

export function Section({ title, count, children }: { title: string; count?: number; children: ReactNode }): ReactNode {
  return (
    <section className="stack tight" aria-label={title}>
      <h3>
        {title} {count !== undefined && <span className="muted">{count}</span>}
      </h3>
      {children}
    </section>
  );
}
