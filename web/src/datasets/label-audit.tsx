import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { read } from "../api/client.ts";
import { casesQuery } from "../api/queries.ts";
import { useUrlState } from "../navigation.ts";
import { Icon } from "../ui/icon.tsx";
import { Filters } from "../ui/links.tsx";
import { Paged, SearchBox, useSearchFilter } from "../ui/paging.tsx";
import { Panel } from "../ui/panel.tsx";
import { Empty, Loaded, LoadFailure } from "../ui/states.tsx";
import { FindingItem, KINDS } from "./finding.tsx";
import { HowToApply, savePatch } from "./patch.tsx";
import { datasetApi, type Finding, findingsQuery } from "./queries.ts";

const PAGE_SIZE = 25;

function fixable(findings: Finding[]): Set<string> {
  return new Set(findings.filter(({ suggestion }) => suggestion).map(({ id }) => id));
}

function Findings({ dataset, findings }: { dataset: string; findings: Finding[] }): ReactNode {
  const kind = useUrlState().params.get("kind");
  const matches = useSearchFilter();
  const cases = useQuery(casesQuery(dataset));
  const titles = new Map(cases.data?.articles.map(({ url, title }) => [url, title]));
  const [ticked, setTicked] = useState(new Set<string>());
  // A finding that has been mended since it was ticked is gone.
  const chosen = ticked.intersection(fixable(findings));
  const choose = (ids: Set<string>, isOn: boolean): void =>
    setTicked(isOn ? chosen.union(ids) : chosen.difference(ids));
  const patch = useMutation({
    mutationFn: () =>
      savePatch(
        read(datasetApi["findings-patch"].$post({ param: { name: dataset }, json: { ids: [...chosen] } })),
        `${dataset}-labels.patch`,
      ),
  });

  const found = findings.filter(({ case_id, item }) => matches(case_id, titles.get(case_id), item));
  const options = [...Map.groupBy(found, (each) => each.kind)].map(([value, { length }]) => ({
    value,
    ...KINDS[value],
    count: length,
  }));
  const listed = found.filter((each) => each.kind === (kind ?? each.kind));
  const offered = fixable(listed);
  return (
    <>
      <div className="heading padded">
        <Filters name="kind" options={options} />
        <div className="actions">
          <SearchBox label="Find a case or item" />
        </div>
      </div>
      {fixable(findings).size > 0 && (
        <div className="stack tight patch-bar">
          <div className="heading">
            <label className="choice">
              <input
                type="checkbox"
                disabled={offered.size === 0}
                checked={offered.size > 0 && offered.isSubsetOf(chosen)}
                onChange={(event) => choose(offered, event.target.checked)}
              />
              Take every suggestion listed ({offered.size})
            </label>
            <div className="row actions">
              <small className="muted">{chosen.size} chosen</small>
              <button
                type="button"
                className="primary"
                disabled={chosen.size === 0 || patch.isPending}
                onClick={() => patch.mutate()}
              >
                <Icon name="download" />
                Download the patch
              </button>
            </div>
          </div>
          {patch.data && <HowToApply patch={patch.data} />}
        </div>
      )}
      <LoadFailure query={cases} what="the cases' titles" />
      {listed.length === 0 && <Empty title="No such finding">Choose another kind, or clear the search.</Empty>}
      <Paged what="findings" items={listed} size={PAGE_SIZE}>
        {(shown) => (
          <ul className="findings" aria-label="Findings">
            {shown.map((finding) => (
              <FindingItem
                key={finding.id}
                finding={finding}
                title={titles.get(finding.case_id) || finding.case_id}
                isChosen={chosen.has(finding.id)}
                onChoose={(isOn) => choose(new Set([finding.id]), isOn)}
              />
            ))}
          </ul>
        )}
      </Paged>
    </>
  );
}

export function LabelAudit({ dataset }: { dataset: string }): ReactNode {
  const query = useQuery(findingsQuery(dataset));
  const versions = query.data?.versions.map((version) => `v${version}`).join(", ");
  const summary = `From the articles${versions ? ` and the results of ${versions}` : ""}. Read each passage before you take its suggestion.`;
  return (
    <Panel title="Suspect labels" summary={summary} flush>
      <Loaded query={query} what="the audit">
        {({ findings }) =>
          findings.length > 0 ? (
            <Findings dataset={dataset} findings={findings} />
          ) : (
            <Empty title="No label looks wrong">
              Look again after running more versions: it then finds items that they all return, or all miss.
            </Empty>
          )
        }
      </Loaded>
    </Panel>
  );
}
