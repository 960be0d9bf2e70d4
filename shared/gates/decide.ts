import { findBaselineSide } from "../baselines/results.ts";
import { loadEntry } from "../catalog/lookup.ts";
import { agentNameOf } from "../datasets/dataset.ts";
import { findEntry } from "../datasets/names.ts";
import { resultsOfRun } from "../history/run-results.ts";
import type { Run } from "../runs/run.ts";
import { scoresOf } from "../scoring/coverage.ts";
import { getModelSettings } from "../store/catalog.ts";
import type { Store } from "../store/store.ts";
import { getVersion } from "../store/versions.ts";
import { type GatedDataset, type ReplicateRequest, stepGate } from "../verdicts/gate.ts";
import { repriceSides } from "../verdicts/reprice.ts";
import { type Gate, type GateLaunch, unlaunched } from "./gate.ts";
import { baselineConfigChoice, type ConfigChoice, replicatesRequest } from "./replicates.ts";
import { getGateCatalog, listConfirmations } from "./runs.ts";

interface Evidence extends GatedDataset {
  run: Run;
  /** Null for a side that can have no further replicates. */
  configs: Record<ReplicateRequest["side"], ConfigChoice | null>;
}

async function evidenceOf(store: Store, gate: Gate, run: Run): Promise<Evidence> {
  const [current, config, models] = await Promise.all([
    loadEntry(store, { key: run.dataset_key }),
    getVersion(store, run.config_version),
    getModelSettings(store, run.route.models_key),
  ]);
  const own = gate.launches.filter(({ request }) => request.datasets?.includes(run.dataset));
  const refusalsOf = (side: GateLaunch["side"]): string[] =>
    own.flatMap((each) => (each.side === side && each.refusal ? `No further ${side} replicates: ${each.refusal}` : []));

  const agent = agentNameOf(current.dataset);
  const baseline = await findBaselineSide(store, gate.baseline, current.dataset);
  const rerun =
    baseline && refusalsOf("baseline").length === 0 ? baselineConfigChoice(agent, baseline.config, config) : null;
  const evidence: Evidence = {
    name: run.dataset,
    agent,
    run,
    canRerunBaseline: rerun !== null,
    configs: { baseline: rerun, candidate: { config_version: run.config_version } },
    baseline: {
      results: baseline?.results ?? [],
      config: baseline?.config,
      confirmations: await listConfirmations(store, gate, "baseline", current),
      warnings: [...(baseline?.warnings ?? [`${run.dataset} is not in the baseline.`]), ...refusalsOf("baseline")],
    },
    candidate: {
      results: await resultsOfRun(store, run, current),
      config,
      confirmations: await listConfirmations(store, gate, "candidate", current),
      warnings: refusalsOf("candidate"),
    },
  };
  return repriceSides(evidence, current.dataset, models);
}

/** Someone stopped it, the money is spent, or the candidate can no longer be launched. */
function isExhausted({ cancelled, launches }: Gate, runs: Run[]): boolean {
  const isStopped = runs.some(({ halt }) => halt?.reason === "cancelled" || halt?.reason === "cost_cap");
  return cancelled || isStopped || launches.some(({ side, refusal }) => side === "candidate" && refusal);
}

function launchesFor({ name, run, configs }: Evidence, wanted: ReplicateRequest[]): GateLaunch[] {
  const own = wanted.filter(({ dataset }) => dataset === name);
  return [...Map.groupBy(own, ({ side }) => side)].flatMap(([side, requests]) => {
    const config = configs[side];
    return config ? [unlaunched(side, replicatesRequest(run, config, requests))] : [];
  });
}

/**
 * The baseline's datasets that have no run. Deleting or emptying one is a way past the gate, so a reviewer must hear of
 * it; choosing only another dataset's cases leaves evidence missing.
 */
async function withoutRun(store: Store, gate: Gate, first: Run[]): Promise<{ notRun: string[]; warnings: string[] }> {
  const catalog = await getGateCatalog(store, gate);
  const asked = gate.launches[0]?.request.datasets?.map((name) => findEntry(catalog, name)) ?? catalog.datasets;
  const notRun: string[] = [];
  const warnings: string[] = [];
  for (const { dataset: name } of gate.baseline) {
    const entry = catalog.datasets.find((each) => each.name === name);
    if (!entry) warnings.push(`${name} is in the baseline, and has left the config.`);
    if (!entry || !asked.includes(entry) || first.some(({ dataset }) => dataset === name)) continue;
    const side = await findBaselineSide(store, gate.baseline, (await loadEntry(store, entry)).dataset);
    warnings.push(...(side?.warnings ?? []));
    if (side?.results.some(scoresOf)) notRun.push(name);
  }
  return { notRun, warnings };
}

/** Once all of its `runs` have finished: the gate with its next round written down, or with its decision. */
export async function decide(store: Store, gate: Gate, runs: Run[]): Promise<Gate> {
  const first = runs.filter(({ purpose }) => purpose === "main");
  const datasets = await Promise.all(first.map((run) => evidenceOf(store, gate, run)));
  const candidate = `${first.length === 1 ? "run" : "runs"} ${first.map(({ id }) => id).join(", ")}`;
  const left = await withoutRun(store, gate, first);
  const step = stepGate({
    labels: { baseline: "baseline", candidate },
    datasets,
    tolerance: gate.tolerance,
    exhausted: isExhausted(gate, runs),
    notRun: left.notRun,
  });
  if (step.state === "confirming") {
    return { ...gate, launches: [...gate.launches, ...datasets.flatMap((each) => launchesFor(each, step.wanted))] };
  }
  const warnings = [...step.verdict.warnings, ...left.warnings];
  return { ...gate, report: { gate: step.gate, verdict: { ...step.verdict, warnings } } };
}
