import type { CurrentDataset } from "../catalog/lookup.ts";
import { agentNameOf } from "../datasets/dataset.ts";
import { type Gate, summariseGate } from "../gates/gate.ts";
import { listConfirmations } from "../gates/runs.ts";
import { getGateId, type Run } from "../runs/run.ts";
import type { Result } from "../scoring/result.ts";
import { getImportedBaseline } from "../store/baselines.ts";
import { getCatalog, getModelSettings } from "../store/catalog.ts";
import { getGate } from "../store/gates.ts";
import type { Store } from "../store/store.ts";
import type { Comparison } from "../verdicts/compare.ts";
import type { DatasetSides, Side } from "../verdicts/sides.ts";
import type { Verdict } from "../verdicts/verdict.ts";

export interface StoredSide extends Side {
  /** The runs that the results are from. Left out where a gate's further replicates do not apply. */
  runs?: readonly Run[];
}

export interface StoredSides {
  current: CurrentDataset;
  baseline: Side;
  candidate: StoredSide;
}

interface StoredComparison extends Pick<Comparison, "labels" | "tolerance"> {
  datasets: readonly StoredSides[];
  /** The baseline side is the imported baseline, which is what a gate judges against. */
  isAgainstBaseline: boolean;
}

interface GatedRun {
  run: Run;
  gate: Gate;
  /** The gate's baseline for this dataset is the baseline side of the comparison. */
  hasSameBaseline: boolean;
}

async function listGatedRuns(
  store: Store,
  { candidate }: StoredSides,
  isAgainstBaseline: boolean,
): Promise<GatedRun[]> {
  const gated = (candidate.runs ?? []).filter((run) => run.purpose === "main" && getGateId(run));
  const parts = gated.length > 0 && isAgainstBaseline ? (await getImportedBaseline(store)).parts : [];
  return Promise.all(
    gated.map(async (run) => {
      const gate = await getGate(store, getGateId(run) as string);
      const findKey = (baseline: Gate["baseline"]): string | undefined =>
        baseline.find(({ dataset }) => dataset === run.dataset)?.key;
      return { run, gate, hasSameBaseline: isAgainstBaseline && findKey(gate.baseline) === findKey(parts) };
    }),
  );
}

/** Adds what the gates ran to confirm or clear the candidate's cases. */
async function addConfirmations(store: Store, stored: StoredSides, gatedRuns: GatedRun[]): Promise<DatasetSides> {
  const { current, baseline, candidate } = stored;
  const confirmations = { baseline: [] as Result[], candidate: [] as Result[] };
  for (const { run, gate, hasSameBaseline } of gatedRuns) {
    const caseIds = new Set(candidate.results.flatMap(({ run_id, case_id }) => (run_id === run.id ? case_id : [])));
    for (const side of hasSameBaseline ? (["baseline", "candidate"] as const) : (["candidate"] as const)) {
      const results = await listConfirmations(store, gate, side, current);
      confirmations[side] = confirmations[side].concat(results.filter(({ case_id }) => caseIds.has(case_id)));
    }
  }
  return {
    name: current.dataset.name,
    agent: agentNameOf(current.dataset),
    baseline: { ...baseline, confirmations: confirmations.baseline },
    candidate: { ...candidate, confirmations: confirmations.candidate },
  };
}

/** Whether `gate` decided on exactly what is compared now. */
function isCurrentGate(gate: Gate, { datasets }: StoredComparison, gatedRuns: GatedRun[]): boolean {
  const runs = datasets.flatMap(({ candidate }) => candidate.runs ?? []);
  const isUnchanged = ({ run, gate: { id }, hasSameBaseline }: GatedRun): boolean =>
    id === gate.id &&
    hasSameBaseline &&
    run.epoch === 0 &&
    datasets.some(({ current }) => current.key === run.dataset_key);
  // A dataset that the baseline lacks is among the gate's runs, and in no comparison with the baseline.
  const comparableCount = gate.report?.verdict.datasets.filter(
    ({ coverage }) => coverage.baseline.cases.total > 0,
  ).length;
  return gatedRuns.length === runs.length && runs.length === comparableCount && gatedRuns.every(isUnchanged);
}

/** The verdict on stored results as a gate would give it: with its further replicates, and at one set of prices. */
export async function compareStoredSides(store: Store, comparison: StoredComparison): Promise<Verdict> {
  const [{ compareSides }, { repriceSides }, models, gatedByDataset] = await Promise.all([
    import("../verdicts/compare.ts"),
    import("../verdicts/reprice.ts"),
    getCatalog(store).then(({ models_key }) => getModelSettings(store, models_key)),
    Promise.all(comparison.datasets.map((sides) => listGatedRuns(store, sides, comparison.isAgainstBaseline))),
  ]);
  const datasets = await Promise.all(
    comparison.datasets.map(async (stored, index) =>
      repriceSides(await addConfirmations(store, stored, gatedByDataset[index] ?? []), stored.current.dataset, models),
    ),
  );
  const latestGates = gatedByDataset.flatMap((runs) => runs.toSorted((a, b) => b.run.id - a.run.id)[0]?.gate ?? []);
  const gates = [...new Map(latestGates.map((gate) => [gate.id, gate])).values()];
  const rules = gates.length === 1 ? gates[0]?.report?.verdict : undefined;
  const tolerance = comparison.tolerance ?? rules?.tolerance;
  const verdict = compareSides({ labels: comparison.labels, datasets, tolerance, confirmAfter: rules?.confirm_after });
  if (!comparison.isAgainstBaseline) return verdict;
  const summaries = gates.map((gate) => ({
    ...summariseGate(gate),
    is_current: tolerance === rules?.tolerance && isCurrentGate(gate, comparison, gatedByDataset.flat()),
  }));
  return { ...verdict, gates: summaries };
}
