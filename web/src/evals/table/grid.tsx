import { useQueries } from "@tanstack/react-query";
import { useVirtualizer } from "@tanstack/react-virtual";
import { type CSSProperties, memo, type ReactNode, useRef } from "react";
import { unique } from "../../../../shared/collections.ts";
import { LoadFailure } from "../../ui/states.tsx";
import type { MetricName } from "../metrics.ts";
import { Cell } from "./cell.tsx";
import { moveByKey } from "./keys.ts";
import { type Column, type Matrix, type MatrixView, matrixQuery, PAGE_ROWS, type Row } from "./matrix.ts";

const ROW_HEIGHT = 35;

interface CellsProps {
  row: Row;
  columns: Column[];
  metric: MetricName;
}

const Cells = memo(({ row, columns, metric }: CellsProps) => (
  <>
    <th scope="row" title={`${row.title}\n${row.case_id}`}>
      <div className="case-title">{row.title || row.case_id}</div>
    </th>
    {row.expected_count !== null && <td className="number expected">{row.expected_count}</td>}
    {columns.map(({ key, kind }) => (
      <td key={key} data-column={kind}>
        <Cell caseId={row.case_id} replicates={row.cells[key] ?? []} metric={metric} />
      </td>
    ))}
  </>
));

function Spacer({ height }: { height: number }): ReactNode {
  return height > 0 && <tr style={{ height }} />;
}

interface GridProps {
  view: MatrixView;
  firstPage: Matrix;
  metric: MetricName;
  hasExpected: boolean;
  isLive: boolean;
  heading(column: Column): ReactNode;
}

/** Draws only the rows in view, and loads only the pages that hold them. */
export function Grid({ view, firstPage, metric, hasExpected, isLive, heading }: GridProps): ReactNode {
  const { columns, total } = firstPage;
  const scroller = useRef<HTMLElement>(null);
  const virtualizer = useVirtualizer({
    count: total,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 6,
    useFlushSync: false,
  });
  const items = virtualizer.getVirtualItems();
  const pageOf = (index: number): number => Math.floor(index / PAGE_ROWS);
  const laterPages = unique(items.map(({ index }) => pageOf(index))).filter((page) => page > 0);
  const later = useQueries({ queries: laterPages.map((page) => matrixQuery(view, page, isLive)) });
  const rowAt = (index: number): Row | undefined =>
    (index < PAGE_ROWS ? firstPage : later[laterPages.indexOf(pageOf(index))]?.data)?.rows[index % PAGE_ROWS];
  const failed = later.find(({ isLoadingError }) => isLoadingError);

  return (
    <>
      {failed && <LoadFailure query={failed} what="these rows" />}
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard can scroll only what it can focus */}
      <section className="table-scroll matrix" aria-label="Results table" tabIndex={0} ref={scroller}>
        <table
          aria-label="Results by case and version"
          aria-rowcount={total + 1}
          style={{ "--columns": columns.length } as CSSProperties}
          onKeyDown={moveByKey}
        >
          <thead>
            <tr aria-rowindex={1}>
              <th scope="col">Case</th>
              {hasExpected && (
                <th scope="col" className="number expected">
                  <span>Expected</span>
                </th>
              )}
              {columns.map((column) => (
                <th key={column.key} scope="col" data-column={column.kind}>
                  {heading(column)}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            <Spacer height={items[0]?.start ?? 0} />
            {items.map(({ index }) => {
              const row = rowAt(index);
              return (
                <tr key={index} data-index={index} aria-rowindex={index + 2} ref={virtualizer.measureElement}>
                  {row ? <Cells row={row} columns={columns} metric={metric} /> : <td className="muted">Loading…</td>}
                </tr>
              );
            })}
            <Spacer height={virtualizer.getTotalSize() - (items.at(-1)?.end ?? 0)} />
          </tbody>
        </table>
      </section>
    </>
  );
}
