import { useEffect } from "react";
import { ApiError } from "../../api/client.ts";
import "./launch.css";
import { keepPreviousData, useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { type ReactNode, useRef, useState } from "react";
import { api, isRefusal, read } from "../../api/client.ts";
import { type CaseEntry, casesQuery, type DatasetEntry } from "../../api/queries.ts";
import { countOf } from "../../format.ts";
import { Allowed } from "../../ui/allowed.tsx";
import { Panel } from "../../ui/panel.tsx";
import { Empty, Loaded, Notice } from "../../ui/states.tsx";
import { useDebounced } from "../../ui/use-debounced.ts";
import type { Run } from "../queries.ts";
import { runsKey } from "../runs/use-runs.ts";
import { CaseList, type Selection, selectedIds } from "./case-list.tsx";
import { type LaunchRequest, OptionFields, toRequest, USUAL_OPTIONS } from "./options.tsx";
import { PlanSummary } from "./plan.tsx";

interface LaunchProps {
  dataset: DatasetEntry;
  selection: Selection;
  onSelect(selection: Selection): void;
  /** The active one when left out. */
  configVersion?: number;
  onLaunched?(run: Run): void;
}

/** A second press this soon after a launch is the same press. */
const DOUBLE_CLICK_MS = 1000;

/** A launch keeps its key until it is answered and a moment longer, so that pressing RUN again does not pay twice. */
function useLaunch({ dataset, onLaunched }: LaunchProps) {
  const client = useQueryClient();
  const keys = useRef(new Map<string, string>());
  const keysExpireAt = useRef(Number.POSITIVE_INFINITY);
  return useMutation({
    mutationFn: ({ request, plan_hash }: { request: string; plan_hash: string }) => {
      if (Date.now() > keysExpireAt.current) keys.current.clear();
      keysExpireAt.current = Number.POSITIVE_INFINITY;
      const idempotency_key = keys.current.get(request) ?? crypto.randomUUID();
      keys.current.set(request, idempotency_key);
      return read(api.runs.$post({ json: { ...JSON.parse(request), plan_hash, idempotency_key } }));
    },
    onSuccess: async ({ runs: [run] }) => {
      if (run) onLaunched?.(run);
      await client.invalidateQueries({ queryKey: runsKey(dataset.name) });
      keysExpireAt.current = Date.now() + DOUBLE_CLICK_MS;
    },
    // A 409 means that the plan on the page is out of date, and so may be the cases and the active version.
    onError: async (error) => {
      if (!(error instanceof ApiError && error.status === 409)) return;
      await client.invalidateQueries();
      // RUN is disabled until this returns, so the second half of a double click cannot launch a plan that nobody has read.
      await new Promise((resolve) => setTimeout(resolve, DOUBLE_CLICK_MS));
    },
  });
}

function LaunchForm({ cases, ...props }: LaunchProps & { cases: CaseEntry[] }): ReactNode {
  const { dataset, selection, onSelect, configVersion } = props;
  const [options, setOptions] = useState(USUAL_OPTIONS);
  const ids = selectedIds(cases, selection);
  const wanted: LaunchRequest = {
    ...toRequest(options),
    datasets: [dataset.name],
    config_version: configVersion,
    cases: ids.length === cases.length ? undefined : ids,
  };
  const request = JSON.stringify(wanted);
  const planned = useDebounced(request);
  const plan = useQuery({
    queryKey: ["plan", planned, cases.length],
    queryFn: async () => {
      const { plans, plan_hash } = await read(api.plan.$post({ json: JSON.parse(planned) }));
      return plans[0] && { ...plans[0], plan_hash };
    },
    enabled: ids.length > 0 && planned === request,
    placeholderData: keepPreviousData,
    staleTime: 0,
    gcTime: 0,
  });
  const launch = useLaunch(props);

  // Nothing is launched until its own plan, with its cost, is on the page.
  const isPlanned = planned === request && plan.isSuccess && !plan.isPlaceholderData;
  // The case list is loaded apart from the plan, so it may be from before an edit to the dataset.
  const hasOutdatedCases =
    isPlanned && ids.length > 0 && wanted.cases === undefined && plan.data?.cases.length !== cases.length;
  const client = useQueryClient();
  useEffect(() => {
    if (hasOutdatedCases) void client.invalidateQueries();
  }, [client, hasOutdatedCases]);
  const canRun = ids.length > 0 && isPlanned && !hasOutdatedCases && !plan.data?.refusal && !launch.isPending;
  const replicates = Math.max(0, Math.trunc(wanted.replicates ?? 0));
  return (
    <div className="stack">
      <CaseList cases={cases} selection={selection} onSelect={onSelect} />
      <OptionFields
        options={options}
        onChange={setOptions}
        hasRevision={dataset.agent === null && configVersion === undefined}
      />
      {ids.length === 0 ? (
        <Notice>Choose at least one case.</Notice>
      ) : isRefusal(plan.error) ? (
        <Notice tone="bad">{plan.error?.message}</Notice>
      ) : (
        <Loaded query={plan} what="the plan">
          {(data) => <PlanSummary plan={data} />}
        </Loaded>
      )}
      <div className="row launch-row">
        <output className="muted small">
          {countOf(ids.length, "case")} × {replicates} = {countOf(ids.length * replicates, "execution")}
        </output>
        <Allowed needs="operator" action="Launching a run">
          <button
            type="button"
            className="primary"
            aria-disabled={!canRun}
            onClick={() => canRun && plan.data && launch.mutate({ request, plan_hash: plan.data.plan_hash })}
          >
            RUN
          </button>
        </Allowed>
      </div>
    </div>
  );
}

export function LaunchPanel(props: LaunchProps): ReactNode {
  const cases = useQuery(casesQuery(props.dataset.name));
  return (
    <Panel title="New run">
      <Loaded query={cases} what="the cases">
        {({ articles }) =>
          articles.length > 0 ? (
            <LaunchForm {...props} cases={articles} />
          ) : (
            <Empty title="This dataset has no cases">
              Add one with <code>plumbline dataset add</code>.
            </Empty>
          )
        }
      </Loaded>
    </Panel>
  );
}
