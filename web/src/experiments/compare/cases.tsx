import { useQueries } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { OUTCOME_TITLES } from "../../../../shared/verdicts/reports/wording.ts";
import type { CaseVerdict, Outcome, Verdict } from "../../../../shared/verdicts/verdict.ts";
import { casesQuery } from "../../api/queries.ts";
import { useUrlState } from "../../navigation.ts";
import { Filters } from "../../ui/links.tsx";
import { Paged, SearchBox, useSearchFilter } from "../../ui/paging.tsx";
import { Panel } from "../../ui/panel.tsx";
import { Empty, LoadFailure } from "../../ui/states.tsx";
import { OUTCOMES } from "../figures.tsx";
import { CaseRow } from "./case-row.tsx";

const PAGE_SIZE = 25;
const ORDER = Object.keys(OUTCOMES) as Outcome[];

function changeOf({ baseline_score, candidate_score }: CaseVerdict): number {
  return Math.abs((candidate_score ?? 0) - (baseline_score ?? 0));
}

export function Cases({ verdict }: { verdict: Verdict }): ReactNode {
  const outcome = useUrlState().params.get("outcome");
  const matches = useSearchFilter();
  const lists = useQueries({ queries: verdict.datasets.map(({ name }) => casesQuery(name)) });
  const titles = new Map(
    lists.flatMap(
      ({ data }) => data?.articles.map(({ url, title }) => [`${data.subagent} ${url}`, title] as const) ?? [],
    ),
  );
  const titleOf = ({ dataset, case_id }: CaseVerdict): string => titles.get(`${dataset} ${case_id}`) || case_id;
  const failed = lists.find(({ error }) => error);

  const found = verdict.cases.filter((entry) =>
    matches(
      titleOf(entry),
      entry.case_id,
      entry.dataset,
      ...entry.lost,
      ...entry.gained,
      ...entry.new_extras,
      ...entry.dropped_extras,
    ),
  );
  const byOutcome = Object.groupBy(found, (entry) => entry.outcome);
  const listed = ORDER.filter((each) => each === (outcome ?? each)).flatMap(
    (each) => byOutcome[each]?.toSorted((a, b) => changeOf(b) - changeOf(a)) ?? [],
  );
  const options = ORDER.map((value) => ({
    value,
    label: OUTCOME_TITLES[value],
    count: byOutcome[value]?.length ?? 0,
    tone: OUTCOMES[value].tone,
  }));
  return (
    <Panel
      title="Cases"
      summary="A boxed score opens its execution"
      actions={<SearchBox label="Find a case or item" />}
      flush
    >
      <div className="padded outcomes">
        <Filters name="outcome" options={options} />
      </div>
      {failed && <LoadFailure query={failed} what="the cases' titles" />}
      {listed.length === 0 ? (
        <Empty title="No such case">Choose another outcome, or clear the search.</Empty>
      ) : (
        <Paged what="cases" items={listed} size={PAGE_SIZE}>
          {(shown) => (
            <ul className="case-verdicts" aria-label="Cases">
              {shown.map((entry) => (
                <CaseRow
                  key={`${entry.dataset} ${entry.case_id}`}
                  entry={entry}
                  title={titleOf(entry)}
                  verdict={verdict}
                />
              ))}
            </ul>
          )}
        </Paged>
      )}
    </Panel>
  );
}
