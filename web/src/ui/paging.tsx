import "./paging.css";
import type { MouseEvent, ReactNode } from "react";
import { Link } from "wouter";
import { formatNumber } from "../format.ts";
import { useUrlState } from "../navigation.ts";

function showTop({ currentTarget }: MouseEvent): void {
  const panel = currentTarget.closest(".panel");
  if (panel && panel.getBoundingClientRect().top < 0) panel.scrollIntoView();
}

/** For a list that the server pages, newest first, from the `before` parameter. */
export function OlderPager({ what, next }: { what: string; next: string | number | null }): ReactNode {
  const { params, hrefWith } = useUrlState();
  if (next === null && !params.has("before")) return null;
  return (
    <nav className="row padded paging" aria-label={`Pages of ${what}`}>
      {params.has("before") && (
        <Link onClick={showTop} href={hrefWith({ before: null })}>
          Newest
        </Link>
      )}
      {next !== null && (
        <Link onClick={showTop} href={hrefWith({ before: next })}>
          Older
        </Link>
      )}
    </nav>
  );
}

interface PagedProps<Item> {
  what: string;
  items: readonly Item[];
  size: number;
  /** The item whose page is shown while the URL names no page. */
  startAt?: number;
  children(shown: Item[]): ReactNode;
}

/** For a list that is here in full. A filter of it should clear the `page` parameter. */
export function Paged<Item>({ what, items, size, startAt = 0, children }: PagedProps<Item>): ReactNode {
  const { params, hrefWith } = useUrlState();
  const last = Math.ceil(items.length / size);
  const wanted = Math.trunc(Number(params.get("page"))) || Math.floor(startAt / size) + 1;
  const page = Math.max(1, Math.min(last, wanted));
  const [start, end] = [(page - 1) * size, Math.min(items.length, page * size)];
  return (
    <>
      {children(items.slice(start, end))}
      {last > 1 && (
        <nav className="row padded paging" aria-label={`Pages of ${what}`}>
          <small className="muted">
            {formatNumber(start + 1)}–{formatNumber(end)} of {formatNumber(items.length)}
          </small>
          {page > 1 && (
            <Link onClick={showTop} href={hrefWith({ page: page - 1 })}>
              Previous
            </Link>
          )}
          {page < last && (
            <Link onClick={showTop} href={hrefWith({ page: page + 1 })}>
              Next
            </Link>
          )}
        </nav>
      )}
    </>
  );
}

/** Edits the `search` parameter, which `useSearchFilter` reads. */
export function SearchBox({ label }: { label: string }): ReactNode {
  const { params, update } = useUrlState();
  return (
    <input
      type="search"
      aria-label={label}
      placeholder={label}
      value={params.get("search") ?? ""}
      onChange={(event) => update({ search: event.target.value, page: null }, { replace: true })}
    />
  );
}

export function useSearchFilter(): (...texts: (string | null | undefined)[]) => boolean {
  const wanted = (useUrlState().params.get("search") ?? "").trim().toLowerCase();
  return (...texts) => texts.some((text) => text?.toLowerCase().includes(wanted));
}
