import { unique } from "../../shared/collections.ts";
import { BadInputError } from "../../shared/errors.ts";
import type { RunView } from "../../shared/runs/run.ts";
import { type Api, read } from "../client.ts";
import { type Connection, connect } from "../connection.ts";
import { assertResumeEnvironment } from "../environment-check.ts";
import { ExitCode } from "../exit-code.ts";
import { followGate } from "../follow-gate.ts";
import type { GlobalOptions } from "../options.ts";
import { notify, print } from "../output.ts";
import { cancelOnInterrupt, followRuns } from "../progress.ts";
import { describePausedRun, fetchPausedRuns, warnOfOpenBatches } from "../remaining-work.ts";
import { exitCodeOf, fetchReport } from "../run-report.ts";
import { reportText, runsText } from "../run-text.ts";
import { verdictText } from "../verdict-output.ts";

function runParams(ids: string[]): { id: string }[] {
  const bad = ids.find((id) => !/^\d+$/.test(id));
  if (bad !== undefined) throw new BadInputError(`"${bad}" is not a run id; \`plumbline runs\` lists them`);
  return unique(ids.map((id) => id.replace(/^0+(?=\d)/, ""))).map((id) => ({ id }));
}

function fetchRuns(api: Api, params: { id: string }[]): Promise<RunView[]> {
  return Promise.all(params.map((param) => read(api.runs[":id"].$get({ param }))));
}

export async function followAndPrint(
  options: GlobalOptions,
  connection: Connection,
  runs: RunView[],
): Promise<ExitCode> {
  const report = await fetchReport(connection.api, await followRuns(connection, runs));
  print(options, report, () => reportText(report));
  return exitCodeOf(report);
}

export async function list(options: GlobalOptions & { dataset?: string }): Promise<ExitCode> {
  await using connection = await connect(options);
  const { runs } = await read(connection.api.runs.$get({ query: { dataset: options.dataset } }));
  const paused = await fetchPausedRuns(connection.api);
  print(options, { runs, paused_run_ids: paused.map(({ id }) => id) }, () =>
    [runsText(runs), ...paused.map(describePausedRun)].join("\n"),
  );
  return ExitCode.done;
}

async function fetchUndecidedGateId(api: Api, { id, gate_id }: RunView): Promise<string | null> {
  if (!gate_id) return null;
  return (await read(api.runs[":id"]["remaining-work"].$get({ param: { id: String(id) } }))).undecided_gate_id;
}

/** A gate's further replicates are runs of their own, which would otherwise stay paused. */
async function followUndecidedGates(connection: Connection, runs: RunView[]): Promise<void> {
  for (const run of runs) {
    const id = await fetchUndecidedGateId(connection.api, run);
    if (!id) continue;
    const { report, fault } = await followGate(
      connection,
      await read(connection.api.gates[":id"].$get({ param: { id } })),
    );
    notify(`Run ${run.id}'s gate has ended.\n${report ? verdictText(report) : fault}`);
  }
}

export async function results(options: GlobalOptions, ids: string[]): Promise<ExitCode> {
  const params = runParams(ids);
  await using connection = await connect(options);
  const runs = await followRuns(connection, await fetchRuns(connection.api, params));
  for (const run of runs) {
    if (await fetchUndecidedGateId(connection.api, run))
      notify(`Run ${run.id}'s gate is undecided; \`plumbline resume ${run.id}\` follows it`);
  }
  return await followAndPrint(options, connection, runs);
}

/** The server cancels a run's undecided gate with it. Returns that gate's runs. */
async function cancelRun(api: Api, run: RunView): Promise<RunView[]> {
  const gateId = await fetchUndecidedGateId(api, run);
  await api.runs[":id"].cancel.$post({ param: { id: String(run.id) } });
  if (!gateId) return [];
  notify(`Run ${run.id} belongs to a gate, so the gate was cancelled with all of its runs`);
  const gate = await read(api.gates[":id"].$get({ param: { id: gateId } }));
  return [...gate.runs, ...gate.confirmation_runs];
}

export async function cancel(options: GlobalOptions, ids: string[]): Promise<ExitCode> {
  const params = runParams(ids);
  await using connection = await connect(options);
  const { api } = connection;
  const gateRuns: RunView[] = [];
  // An unknown id is refused before any run is cancelled.
  for (const run of await fetchRuns(api, params)) gateRuns.push(...(await cancelRun(api, run)));
  const runs = await fetchRuns(api, params);
  await warnOfOpenBatches(api, [...runs, ...gateRuns.filter(({ id }) => !runs.some((run) => run.id === id))]);
  print(options, { runs }, () => runsText(runs));
  return ExitCode.done;
}

export async function resume(options: GlobalOptions & { maxCost?: number }, ids: string[]): Promise<ExitCode> {
  const params = runParams(ids);
  await using connection = await connect(options);
  // Every refusal that can be foreseen comes before any run is reopened.
  for (const run of await fetchRuns(connection.api, params)) await assertResumeEnvironment(connection, run.id);
  const runs: RunView[] = [];
  for (const param of params) {
    const json = { max_cost_usd: options.maxCost };
    const { run, resumed } = await read(connection.api.runs[":id"].resume.$post({ param, json }));
    notify(`Run ${run.id}: ${resumed} executions queued again`);
    runs.push(run);
  }
  using _interrupts = cancelOnInterrupt(connection, runs);
  await followUndecidedGates(connection, runs);
  return await followAndPrint(options, connection, runs);
}
