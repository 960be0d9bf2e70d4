// Prints the figures in docs/verdicts.md: node tests/verdicts/simulate.ts [trials]
import {
  finding,
  flaky,
  flakyChecks,
  type GateScenario,
  noisy,
  passing,
  scoring,
  simulateCoverage,
  simulateGate,
} from "./simulation.ts";

const trials = Number(process.argv[2] ?? 2000);
const percent = (share: number): string => `${(100 * share).toFixed(1)}%`;
const printRow = (...cells: (string | number)[]): void => console.log(`| ${cells.join(" | ")} |`);

const never = passing(0);
const SETS: [string, Required<Pick<GateScenario, "change">> & GateScenario][] = [
  ["10 cases pass 40 to 90% of the time", { world: flaky(), change: never }],
  ["10 cases pass 40% of the time", { world: flaky(0.4, 0.4), change: never }],
  ["10 judged cases noisy, SD 0.1", { world: noisy(0.1, 0.2), change: scoring(0.2, 0.1) }],
  ["10 judged cases noisy, SD 0.2", { world: noisy(0.2, 0.2), change: scoring(0.2, 0.2) }],
  ["All judged cases noisy, SD 0.1", { world: noisy(0.1), change: scoring(0.2, 0.1) }],
  ["The same, judged in steps of 0.1", { world: noisy(0.1, 1, 0.1), change: scoring(0.2, 0.1) }],
  ["All judged cases noisy, SD 0.2", { world: noisy(0.2), change: scoring(0.2, 0.2) }],
  ["10 cases have three flaky checks", { world: flakyChecks, change: never, changedCase: "49" }],
  ["All cases find each item 85% of the time", { world: finding(0.85), change: finding(0) }],
  ["A set of 10, 2 flaky", { world: flaky(), change: never, cases: 10 }],
  [
    "Flaky, 1 baseline replicate, re-run",
    { world: flaky(), change: never, baselineReplicates: 1, canRerunBaseline: true },
  ],
  ["Flaky, 1 baseline replicate, no re-run", { world: flaky(), change: never, baselineReplicates: 1 }],
  ["SD 0.1, 1 baseline replicate, no re-run", { world: noisy(0.1), change: scoring(0.2, 0.1), baselineReplicates: 1 }],
  [
    "Three flaky checks, 1 baseline replicate",
    { world: flakyChecks, change: never, changedCase: "49", baselineReplicates: 1 },
  ],
  ["Items at 85%, 1 baseline replicate", { world: finding(0.85), change: finding(0), baselineReplicates: 1 }],
];
printRow("Set", "False alarms", "Calls", "Rounds", "Caught", "Calls when caught");
for (const [name, { change, ...scenario }] of SETS) {
  const [same, changed] = [simulateGate(scenario, trials), simulateGate({ ...scenario, change }, trials)];
  const alarms = percent(same.failed + same.undecided);
  printRow(
    name,
    alarms,
    same.calls.toFixed(1),
    same.rounds.toFixed(1),
    percent(changed.failed),
    changed.calls.toFixed(1),
  );
}

const MISSES: [string, GateScenario][] = [
  ["Always passing to 10%", { world: flaky(), change: passing(0.1) }],
  ["Always passing to 25%", { world: flaky(), change: passing(0.25) }],
  ["Always passing to 50%", { world: flaky(), change: passing(0.5) }],
  ["A flaky case to never passing", { world: flaky(), change: never, changedCase: "49" }],
  ["Judged 0.8 to 0.5, SD 0.1", { world: noisy(0.1), change: scoring(0.5, 0.1) }],
  ["Judged 0.8 to 0.65, SD 0.1", { world: noisy(0.1), change: scoring(0.65, 0.1) }],
];
printRow("Change in one case", "Gate fails");
for (const [name, scenario] of MISSES) printRow(name, percent(simulateGate(scenario, trials).failed));

const SHARES = [0, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5];
printRow("Cases that break", ...SHARES.map(percent));
for (const population of ["steady", "flaky", "judged"] as const) {
  for (const cases of [10, 50]) {
    printRow(
      `${cases} ${population}`,
      ...SHARES.map((share) => percent(simulateCoverage(population, cases, share, trials))),
    );
  }
}
