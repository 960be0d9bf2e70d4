import "./links.css";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { formatNumber } from "../format.ts";
import { useUrlState } from "../navigation.ts";
import type { Tone } from "./badge.tsx";

interface TabsProps {
  label: string;
  /** The first is shown when `current` names none. */
  tabs: readonly [Tab, ...Tab[]];
  current: string | undefined;
  hrefOf(path: string): string;
}

interface Tab {
  name: string;
  /** The end of its address, such as `/runs`, and empty for the first tab. */
  path: string;
  view: ReactNode;
}

export function Tabs({ label, tabs, current, hrefOf }: TabsProps): ReactNode {
  const shown = tabs.find(({ path }) => path === `/${current}`) ?? tabs[0];
  return (
    <>
      <nav className="tabs" aria-label={label}>
        {tabs.map((tab) => (
          <Link key={tab.name} href={hrefOf(tab.path)} aria-current={tab === shown ? "page" : undefined}>
            {tab.name}
          </Link>
        ))}
      </nav>
      {shown.view}
    </>
  );
}

interface FiltersProps {
  /** The URL parameter, which is left out for all. */
  name: string;
  options: { value: string; label: string; count: number; tone?: Tone }[];
}

/** Narrows a list in one click, and shows what each choice holds. */
export function Filters({ name, options }: FiltersProps): ReactNode {
  const { params, hrefWith } = useUrlState();
  const all = { value: null, label: "All", count: options.reduce((sum, { count }) => sum + count, 0), tone: undefined };
  return (
    <nav className="row filters" aria-label={`Filter by ${name}`}>
      {[all, ...options].map(({ value, label, count, tone }) => (
        <Link
          key={label}
          href={hrefWith({ [name]: value, page: null })}
          aria-current={params.get(name) === value}
          data-tone={count > 0 ? (tone ?? "neutral") : "neutral"}
        >
          {label} <strong>{formatNumber(count)}</strong>
        </Link>
      ))}
    </nav>
  );
}

/** A list to choose from, beside what is chosen. */
export function Split({ list, children }: { list: ReactNode; children: ReactNode }): ReactNode {
  return (
    <div className="split">
      {list}
      <div className="stack">{children}</div>
    </div>
  );
}

interface ChoiceProps {
  href: string;
  isCurrent: boolean;
  heading: ReactNode;
  /** A quieter line below. */
  children: ReactNode;
}

/** Scrolls its list, and not the page. */
function reveal(entry: HTMLElement | null): void {
  const list = entry?.parentElement;
  if (!entry || !list) return;
  const least = entry.offsetTop + entry.offsetHeight - list.clientHeight;
  list.scrollTop = Math.min(entry.offsetTop, Math.max(least, list.scrollTop));
}

/** An entry of a `Split`'s list, inside `<ul className="choices">`. */
export function Choice({ href, isCurrent, heading, children }: ChoiceProps): ReactNode {
  return (
    <li ref={isCurrent ? reveal : undefined}>
      <Link href={href} aria-current={isCurrent}>
        <span className="choice-heading">{heading}</span>
        <small className="muted truncate">{children}</small>
      </Link>
    </li>
  );
}
