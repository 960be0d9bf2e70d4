import type { ComponentProps, ReactNode } from "react";
import { Link } from "wouter";
import { inOrder } from "../format.ts";
import { useUrlState } from "../navigation.ts";

/** Labelled figures in a row that wraps. An entry whose value is null or false is left out. */
export function Figures({ values }: { values: Record<string, ReactNode> }): ReactNode {
  const present = Object.entries(values).filter(([, value]) => value !== null && value !== false);
  return (
    <dl className="figures">
      {present.map(([label, value]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

/** Case text, a prompt or model output, exactly as it is. */
export function TextBlock({ children }: { children: string }): ReactNode {
  return <pre className="text-block">{inOrder(children)}</pre>;
}

/** A plain table, which scrolls sideways on a narrow screen. Give figure cells the class `number`. */
export function Table({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard can scroll only what it can focus
    <section className="table-scroll" aria-label={`${label} table`} tabIndex={0}>
      <table aria-label={label}>{children}</table>
    </section>
  );
}

/** Opens an execution's detail over the current page. */
export function ExecutionLink({ id, ...rest }: { id: number } & Omit<ComponentProps<"a">, "id" | "href">): ReactNode {
  return <Link href={useUrlState().hrefWith({ execution: id })} {...rest} />;
}
