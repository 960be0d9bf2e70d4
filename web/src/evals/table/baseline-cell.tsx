import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { DatasetEntry } from "../../api/queries.ts";
import { Checks, Judgement } from "../../execution/assistant-scores.tsx";
import { Outcome } from "../../execution/outcome.tsx";
import { cellQuery, type Result } from "../../execution/queries.ts";
import { Section } from "../../execution/section.tsx";
import { inOrder } from "../../format.ts";
import { useUrlState } from "../../navigation.ts";
import { Dialog } from "../../ui/dialog.tsx";
import { Empty, Loaded } from "../../ui/states.tsx";

function Items({ title, items }: { title: string; items: string[] | null }): ReactNode {
  if (!items?.length) return null;
  return (
    <Section title={title} count={items.length}>
      <ul className="mono">
        {items.map((item, index) => (
          <li key={index}>{inOrder(item)}</li>
        ))}
      </ul>
    </Section>
  );
}

/** Equal for replicates that differ only in time and cost. */
function findingsOf(result: Result): string {
  const { failure_reason, actual_count, actual_items, checks, answer_quality, answer_quality_explanation } = result;
  return JSON.stringify([
    failure_reason,
    actual_count,
    actual_items,
    checks,
    answer_quality,
    answer_quality_explanation,
  ]);
}

function Replicates({ alike }: { alike: Result[] }): ReactNode {
  const result = alike[0] as Result;
  const numbers = alike.map(({ replicate }) => replicate).join(", ");
  const name = alike.length > 1 ? `Replicates ${numbers} agree` : `Replicate ${numbers}`;
  return (
    <article className="stack" aria-label={name}>
      <h3 className="muted">{name}</h3>
      <Outcome result={result} />
      <Items title="Missed" items={result.missed_items} />
      <Items title="Extra" items={result.extra_items} />
      {result.f1 === null && <Items title="Found" items={result.actual_items} />}
      <Checks result={result} />
      <Judgement result={result} />
    </article>
  );
}

export function BaselineCell({ dataset, caseId }: { dataset: DatasetEntry; caseId: string }): ReactNode {
  const { update } = useUrlState();
  const cell = useQuery(cellQuery(dataset.name, caseId));
  const title = `Baseline: ${cell.data?.results[0]?.title ?? caseId}`;
  return (
    <Dialog title={title} onClose={() => update({ baseline_case: null })}>
      <Loaded query={cell} what="the baseline's result">
        {({ results }) =>
          results.length === 0 ? (
            <Empty title="The baseline lacks this case">Capture a new baseline to include it.</Empty>
          ) : (
            <>
              <p className="muted">The baseline keeps scores, not messages. Run this case to see all its evidence.</p>
              <div className="stack ruled">
                {[...Map.groupBy(results, findingsOf)].map(([findings, alike]) => (
                  <Replicates key={findings} alike={alike} />
                ))}
              </div>
            </>
          )
        }
      </Loaded>
    </Dialog>
  );
}
