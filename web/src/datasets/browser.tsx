import { useMutation, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { read } from "../api/client.ts";
import { type CaseEntry, casesQuery } from "../api/queries.ts";
import { countOf } from "../format.ts";
import { useUrlState } from "../navigation.ts";
import { Badge } from "../ui/badge.tsx";
import { Choice, Split } from "../ui/links.tsx";
import { Paged, SearchBox, useSearchFilter } from "../ui/paging.tsx";
import { saveText } from "../ui/save-text.ts";
import { Empty, Loaded, Notice } from "../ui/states.tsx";
import { CaseView } from "./case-view.tsx";
import { datasetApi, datasetHref } from "./queries.ts";

const PAGE_SIZE = 50;

function AddedCases({ dataset, count }: { dataset: string; count: number }): ReactNode {
  const exporting = useMutation({
    async mutationFn(only_added: boolean) {
      const { yaml, file_name } = await read(
        datasetApi.yaml.$get({ param: { name: dataset }, query: { only_added: String(only_added) } }),
      );
      await saveText(yaml, only_added ? `added-to-${file_name}` : file_name);
    },
  });
  return (
    <Notice>
      <div className="heading">
        <p>
          {countOf(count, "case")} added here, which the baseline leaves out. To commit {count === 1 ? "it" : "them"},
          export to <code>config/datasets/{dataset}.yaml</code>.
        </p>
        <div className="row actions">
          <button type="button" onClick={() => exporting.mutate(true)}>
            Export added cases
          </button>
          <button type="button" onClick={() => exporting.mutate(false)}>
            Export the whole file
          </button>
        </div>
      </div>
    </Notice>
  );
}

function Entry({ entry, isCurrent }: { entry: CaseEntry; isCurrent: boolean }): ReactNode {
  const { url, title, found, from_static, expected_count } = entry;
  const heading = (
    <>
      <span className="truncate">{title || url}</span>
      {!found && <Badge tone="warn">no fixture</Badge>}
      {found && !from_static && <Badge tone="info">added</Badge>}
      {expected_count !== null && (
        <small className="muted" title="Expected count">
          {expected_count}
        </small>
      )}
    </>
  );
  return (
    <Choice href={useUrlState().hrefWith({ case: url, label: null })} isCurrent={isCurrent} heading={heading}>
      {url.replace(/^https?:\/\//, "")}
    </Choice>
  );
}

function Cases({ dataset, cases }: { dataset: string; cases: CaseEntry[] }): ReactNode {
  const matches = useSearchFilter();
  const listed = cases.filter(({ title, url, expected_items }) => matches(title, url, ...(expected_items ?? [])));
  const current = useUrlState().params.get("case") ?? listed[0]?.url;
  const added = cases.filter(({ found, from_static }) => found && !from_static).length;
  const list = (
    <section className="panel" aria-label="Cases">
      <div className="stack case-search">
        <SearchBox label="Find a case or label" />
      </div>
      {listed.length === 0 && <Empty title="No such case">Clear the search.</Empty>}
      <Paged what="cases" items={listed} size={PAGE_SIZE} startAt={listed.findIndex(({ url }) => url === current)}>
        {(shown) => (
          <ul className="choices">
            {shown.map((entry) => (
              <Entry key={entry.url} entry={entry} isCurrent={entry.url === current} />
            ))}
          </ul>
        )}
      </Paged>
    </section>
  );
  return (
    <>
      {added > 0 && <AddedCases dataset={dataset} count={added} />}
      <Split list={list}>
        {cases.some(({ url, found }) => url === current && !found) ? (
          <Empty title="This URL is listed, but has no article">
            Fetch it with <code>plumbline dataset add</code>, or take it off the list.
          </Empty>
        ) : (
          current !== undefined && <CaseView key={current} dataset={dataset} id={current} />
        )}
      </Split>
    </>
  );
}

export function CaseBrowser({ dataset }: { dataset: string }): ReactNode {
  const query = useQuery(casesQuery(dataset));
  return (
    <Loaded query={query} what="the cases">
      {({ articles }) =>
        articles.length > 0 ? (
          <Cases dataset={dataset} cases={articles} />
        ) : (
          <Empty title="This dataset has no cases">
            <Link href={`${datasetHref(dataset)}/add`}>Add the first</Link>.
          </Empty>
        )
      }
    </Loaded>
  );
}
