import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { api, read } from "../../api/client.ts";
import type { DatasetEntry } from "../../api/queries.ts";
import { countOf } from "../../format.ts";
import { useUrlChoice, verdictHref } from "../../navigation.ts";
import { Panel } from "../../ui/panel.tsx";
import { Empty, Loaded } from "../../ui/states.tsx";
import { notify } from "../../ui/toasts.tsx";
import { useHistory } from "../use-history.ts";
import { Card } from "./card.tsx";
import { ExportBundles } from "./export-bundles.tsx";

interface AggregateScoresProps {
  dataset: DatasetEntry;
  onRerun(caseIds: string[]): void;
}

export function AggregateScores({ dataset, onRerun }: AggregateScoresProps): ReactNode {
  const { name } = dataset;
  const [state, setState] = useUrlChoice("scores", ["open", "closed"]);
  const { aggregates, columns, baseline } = useHistory(name);
  const rerun = useMutation({
    mutationFn: (config_version: number) =>
      read(
        api["subagent-eval-version-articles"].$get({
          query: { subagent: name, config_version: String(config_version) },
        }),
      ),
    onSuccess({ config_version, urls }) {
      onRerun(urls);
      const subject = dataset.agent === null ? "your agent as it is now" : "the active config";
      notify(`Selected the ${countOf(urls.length, "case")} of v${config_version}. RUN uses ${subject}.`, "info");
    },
  });

  /** With no baseline, the version before stands in for one. */
  function verdictLink(version: number): ReactNode {
    const earlier = columns.data?.versions.find((each) => each.version < version);
    const a = baseline ? "baseline" : earlier && `v${earlier.version}`;
    return (
      a && (
        <Link href={verdictHref({ a, b: `v${version}`, dataset: name })} title={`Against ${a}`}>
          Verdict
        </Link>
      )
    );
  }

  const fold = { isOpen: state === "open", onToggle: (isOpen: boolean) => setState(isOpen ? "open" : "closed") };
  return (
    <Panel title="Aggregate Scores" summary="Each case's latest result under a version" fold={fold} flush>
      <Loaded query={aggregates} what="the scores">
        {(page) =>
          page.aggregates.length === 0 && !baseline ? (
            <Empty title="No scores yet">Each version gets a card here once you run it.</Empty>
          ) : (
            // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard can scroll only what it can focus
            <section className="cards padded" aria-label="Scores by version" tabIndex={0}>
              {baseline && (
                <Card
                  version={null}
                  dataset={dataset}
                  figures={{ ...baseline, ...baseline.aggregate }}
                  at={baseline.ran_at}
                >
                  <small className="muted">From the experiment “{baseline.experiment}”</small>
                </Card>
              )}
              {page.aggregates.map(({ config_version: version, last_run_at, ...figures }) => (
                <Card key={version} version={version} dataset={dataset} figures={figures} at={last_run_at}>
                  <button type="button" onClick={() => rerun.mutate(version)}>
                    Re-run
                  </button>
                  <ExportBundles dataset={name} version={version} />
                  {verdictLink(version)}
                </Card>
              ))}
            </section>
          )
        }
      </Loaded>
    </Panel>
  );
}
