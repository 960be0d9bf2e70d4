import { uniformFloat64 } from "pure-rand/distribution/uniformFloat64";
import { mersenne } from "pure-rand/generator/mersenne";
import { sum } from "../../shared/numbers.ts";
import { compareSides } from "../../shared/verdicts/compare.ts";
import { answered, extracted } from "../scoring/results.ts";
import { type Agent, driveGate, type GateSetup, labels, runAll } from "./drive-gate.ts";

type Random = () => number;
/** Draws a fresh set of cases, and gives the agent that answers them. */
export type World = (random: Random, cases: number) => Agent;

function seeded(): Random {
  const generator = mersenne(20270104);
  return () => uniformFloat64(generator);
}

function judged(random: Random, centre: number, deviation: number): number {
  const normal = Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
  return Math.min(1, Math.max(0, centre + deviation * normal));
}

/** The last fifth of the cases pass only some of the time. */
export function flaky(lowest = 0.4, highest = 0.9): World {
  return (random, cases) => {
    const rates = Array.from({ length: cases }, (_, index) =>
      index < 0.8 * cases ? 1 : lowest + (highest - lowest) * random(),
    );
    return (id) => answered(id, random() < (rates[Number(id)] ?? 1));
  };
}

/** A judge's scores around 0.4 to 0.9 (case 0: 0.8). The first `share` of the cases are noisy. */
export function noisy(deviation: number, share = 1, step = 0.01): World {
  return (random, cases) => {
    const centres = Array.from({ length: cases }, (_, index) => (index === 0 ? 0.8 : 0.4 + 0.5 * random()));
    return (id) => {
      const score = judged(random, centres[Number(id)] ?? 0, Number(id) < share * cases ? deviation : 0);
      return answered(id, true, Math.round(score / step) * step);
    };
  };
}

/** The first fifth of the cases have three checks, each of which passes 40 to 90% of the time. */
export const flakyChecks: World = (random, cases) => {
  const rates = Array.from({ length: 0.2 * cases }, () => [..."abc"].map(() => 0.4 + 0.5 * random()));
  return (id) => {
    const checks = rates[Number(id)]?.map((rate, index) => [`check ${index}`, random() < rate]);
    return answered(id, checks ? Object.fromEntries(checks) : true);
  };
};

/** An extractor that finds each of a case's eight items with the chance `recall`, and often adds a wrong one. */
export const finding =
  (recall: number): World =>
  (random) =>
  (id) => {
    const items = [..."abcdefgh"];
    return extracted(id, items, [...items.filter(() => random() < recall), ...(random() < 0.3 ? ["wrong"] : [])]);
  };

export const passing =
  (rate: number): World =>
  (random) =>
  (id) =>
    answered(id, random() < rate);

export const scoring =
  (centre: number, deviation: number): World =>
  (random) =>
  (id) =>
    answered(id, true, judged(random, centre, deviation));

export interface GateScenario extends Pick<GateSetup, "baselineReplicates" | "canRerunBaseline"> {
  world: World;
  cases?: number;
  /** How the candidate answers the changed case. Without it, nothing has changed. */
  change?: World;
  changedCase?: string;
}

export function simulateGate({ world, cases = 50, change, changedCase = "0", ...setup }: GateScenario, trials: number) {
  const random = seeded();
  const gates = Array.from({ length: trials }, () => {
    const baseline = world(random, cases);
    const changed = change?.(random, cases) ?? baseline;
    const candidate: Agent = (id) => (id === changedCase ? changed(id) : baseline(id));
    const { gate, calls, rounds } = driveGate({ cases, baseline, candidate, ...setup });
    return { exit: gate.exit_code, calls, rounds: rounds.length };
  });
  return {
    failed: gates.filter(({ exit }) => exit === 1).length / trials,
    undecided: gates.filter(({ exit }) => exit === 3).length / trials,
    calls: sum(gates.map(({ calls }) => calls)) / trials,
    rounds: sum(gates.map(({ rounds }) => rounds)) / trials,
  };
}

/** Each population gives the mean case score that is lost when one of its cases breaks. */
const POPULATIONS = {
  steady: { world: passing(1), breaks: passing(0), loss: 1 },
  flaky: { world: flaky(), breaks: passing(0), loss: 0.8 + 0.2 * 0.65 },
  // The case score is the mean of the checklist, which holds, and the judge's score.
  judged: { world: scoring(0.7, 0.1), breaks: scoring(0.3, 0.1), loss: 0.2 },
};

/** How often the interval holds the true change, where each case breaks with the chance `share`. */
export function simulateCoverage(population: keyof typeof POPULATIONS, cases: number, share: number, trials: number) {
  const { world, breaks, loss } = POPULATIONS[population];
  const random = seeded();
  const truth = -share * loss;
  const covered = Array.from({ length: trials }, () => {
    const [agent, broken] = [world(random, cases), breaks(random, cases)];
    const baseline = { results: runAll(agent, cases, 3) };
    const candidate = { results: runAll((id) => (random() < share ? broken(id) : agent(id)), cases, 1) };
    const { interval } = compareSides({
      labels,
      datasets: [{ name: "set", agent: null, baseline, candidate }],
    }).overall;
    return Number(interval !== null && interval.low <= truth && truth <= interval.high);
  });
  return sum(covered) / trials;
}
