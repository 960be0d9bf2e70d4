import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { api, read } from "../../api/client.ts";
import type { DatasetEntry } from "../../api/queries.ts";
import { useUrlState } from "../../navigation.ts";
import { Panel } from "../../ui/panel.tsx";
import { Empty, Loaded, LoadFailure } from "../../ui/states.tsx";
import { RunItem } from "./run-item.tsx";
import { intervalFor, RUNS_SHOWN, runsKey, useRuns } from "./use-runs.ts";

/** The run that the URL names, when it is not among those listed. */
function NamedRun({ id, dataset }: { id: string; dataset: DatasetEntry }): ReactNode {
  const run = useQuery({
    queryKey: [...runsKey(dataset.name), "one", id],
    queryFn: () => read(api.runs[":id"].$get({ param: { id } })),
    refetchInterval: ({ state }) => state.data && intervalFor([state.data]),
  });
  if (run.data) return <RunItem run={run.data} dataset={dataset} />;
  return (
    <li>
      <LoadFailure query={run} what={`run ${id}`} />
    </li>
  );
}

export function RunsPanel({ dataset }: { dataset: DatasetEntry }): ReactNode {
  const [limit, setLimit] = useState(RUNS_SHOWN.first);
  const page = useRuns(dataset.name, limit);
  const named = useUrlState().params.get("run");
  return (
    <Panel title="Runs" flush>
      <Loaded query={page} what="the runs">
        {({ runs, next_before }) =>
          runs.length === 0 ? (
            <Empty title="No runs yet">Press RUN to start the first.</Empty>
          ) : (
            <ul className="runs">
              {runs.map((run) => (
                <RunItem key={run.id} run={run} dataset={dataset} />
              ))}
              {named && !runs.some(({ id }) => String(id) === named) && <NamedRun id={named} dataset={dataset} />}
              {next_before !== null && limit < RUNS_SHOWN.most && (
                <li className="run">
                  <button type="button" className="quiet" onClick={() => setLimit(limit + RUNS_SHOWN.step)}>
                    Show earlier runs
                  </button>
                </li>
              )}
            </ul>
          )
        }
      </Loaded>
    </Panel>
  );
}
