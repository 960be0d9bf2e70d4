import { ACCOUNTING_CHANGES, TIGHT, WORKLOAD_CHANGES } from "../pacing/scenarios.ts";
import { type Scenario, simulateTwice } from "../pacing/simulation.ts";
import type { Benchmark, Row } from "./measure.ts";

const SEEDS = [1, 2, 3, 4, 5];

function medianAndWorst(values: number[], digits: number) {
  const sorted = values.toSorted((a, b) => a - b);
  return [sorted[Math.floor(sorted.length / 2)], sorted.at(-1)].map((value) => value?.toFixed(digits)).join(" / ");
}

function summarise(provider: string, variants: Partial<Scenario>[], mostOverFloor: number, mostThrottled: number): Row {
  const scenarios = variants.flatMap((variant) =>
    Object.values(WORKLOAD_CHANGES).map((workload) => ({ ...TIGHT, ...variant, ...workload })),
  );
  const runs = scenarios.flatMap((scenario) => SEEDS.flatMap((seed) => simulateTwice(scenario, seed)));
  const onTarget = runs.filter((run) => run.ratio <= mostOverFloor && run.throttledShare <= mostThrottled);
  return {
    provider,
    "on target": `${onTarget.length} of ${runs.length}`,
    "span / floor: median / worst": medianAndWorst(
      runs.map((run) => run.ratio),
      2,
    ),
    "429s, %: median / worst": medianAndWorst(
      runs.map((run) => run.throttledShare * 100),
      0,
    ),
    lost: runs.reduce((total, run) => total + run.lost, 0),
  };
}

export const SIMULATED_PACING: Benchmark = {
  name: "simulated",
  description: "Pacing in virtual time. On target: within 1.1x of the floor and 3% 429s; 1.3x without headers",
  run: async () => [
    ...Object.entries(ACCOUNTING_CHANGES).map(([name, change]) =>
      summarise(
        name,
        [
          { ...change, headers: "arrival" },
          { ...change, headers: "reply" },
        ],
        1.1,
        0.03,
      ),
    ),
    summarise("no headers", [{ headers: "none" }, { headers: "none", omitsRetryAfter: true }], 1.3, Infinity),
  ],
};
