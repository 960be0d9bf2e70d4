import { useVirtualizer } from "@tanstack/react-virtual";
import { type ReactNode, useMemo, useRef, useState } from "react";
import type { CaseEntry } from "../../api/queries.ts";
import { formatNumber } from "../../format.ts";
import { Badge } from "../../ui/badge.tsx";

/** "all" follows the dataset as cases come and go. */
export type Selection = "all" | ReadonlySet<string>;

const ROW_HEIGHT = 26;

/** A case with no fixture cannot run, so it is never selected. */
export function selectedIds(cases: CaseEntry[], selection: Selection): string[] {
  return cases.filter(({ url, found }) => found && (selection === "all" || selection.has(url))).map(({ url }) => url);
}

interface CaseListProps {
  cases: CaseEntry[];
  selection: Selection;
  onSelect(selection: Selection): void;
}

export function CaseList({ cases, selection, onSelect }: CaseListProps): ReactNode {
  const [filter, setFilter] = useState("");
  const selected = useMemo(() => new Set(selectedIds(cases, selection)), [cases, selection]);
  const listed = useMemo(
    () => cases.filter(({ title, url }) => `${title ?? ""}\n${url}`.toLowerCase().includes(filter.toLowerCase())),
    [cases, filter],
  );
  const scroller = useRef<HTMLDivElement>(null);
  const rows = useVirtualizer({
    count: listed.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 8,
  });

  const runnable = selectedIds(listed, "all");
  const chosen = runnable.filter((id) => selected.has(id)).length;
  const set = (ids: string[], isOn: boolean): void =>
    onSelect(isOn ? selected.union(new Set(ids)) : selected.difference(new Set(ids)));

  return (
    <fieldset className="case-list" aria-label="Cases to run">
      <div className="case-list-head">
        <label className="choice">
          <input
            type="checkbox"
            checked={chosen > 0 && chosen === runnable.length}
            ref={(box) => {
              if (box) box.indeterminate = chosen > 0 && chosen < runnable.length;
            }}
            onChange={(event) => set(runnable, event.target.checked)}
          />
          {filter ? "All shown" : "All"}
        </label>
        <input
          type="search"
          aria-label="Filter the cases to run"
          placeholder="Filter"
          value={filter}
          onChange={(event) => setFilter(event.target.value)}
        />
        <small className="muted">
          {formatNumber(selected.size)} of {formatNumber(cases.length)}
        </small>
      </div>
      <div className="case-list-rows" ref={scroller}>
        {listed.length === 0 && <p className="muted padded">No case matches; change the filter.</p>}
        <div style={{ height: rows.getTotalSize() }}>
          {rows.getVirtualItems().map(({ index, start, size }) => {
            const { url, title, found, expected_count } = listed[index] as CaseEntry;
            return (
              <label key={url} className="choice" title={url} style={{ top: start, height: size }}>
                <input
                  type="checkbox"
                  disabled={!found}
                  checked={selected.has(url)}
                  onChange={(event) => set([url], event.target.checked)}
                />
                <span className="truncate">{title || url}</span>
                {!found && <Badge tone="warn">no fixture</Badge>}
                {expected_count !== null && (
                  <small className="muted number" title="Expected count">
                    {expected_count}
                  </small>
                )}
              </label>
            );
          })}
        </div>
      </div>
    </fieldset>
  );
}
