import { mean } from "../numbers.ts";
import { scoresOf } from "../scoring/coverage.ts";
import { pairedMeans, pairValues } from "./paired.ts";
import type { CasePair } from "./sides.ts";
import { type CaseVerdict, type Efficiency, isWorse, type PairedMeans, type Verdict } from "./verdict.ts";

const NOTABLE_RATIO = 1.5;
/** Below this, a ratio of latencies is scheduling jitter. */
const NOTABLE_LATENCY_MS = 100;

type Trend = "up" | "down" | "level";
type Quality = Trend | "unknown" | "unsteady" | "mixed";
type Evidence = Pick<Verdict, "overall" | "with_failures" | "cases">;

const QUALITY_WORDS: Record<Quality, string> = {
  up: "a gain in quality",
  down: "a loss of quality",
  level: "no change in quality found",
  unknown: "too little evidence on quality",
  mixed: "both gains and losses in quality",
  unsteady: "less steady quality",
};

function spendMeans(pairs: readonly CasePair[], field: "list_cost_usd" | "latency_ms"): PairedMeans {
  return pairedMeans(
    pairValues(pairs, (replicates) => mean(replicates.filter(scoresOf).map((result) => result.target?.[field]))),
  );
}

function trendOf({ baseline, candidate }: PairedMeans, smallestStep: number): Trend {
  if (baseline === null || candidate === null || Math.abs(candidate - baseline) <= smallestStep) return "level";
  if (candidate >= baseline * NOTABLE_RATIO) return "up";
  return baseline >= candidate * NOTABLE_RATIO ? "down" : "level";
}

function qualityOf(evidence: Evidence): Quality {
  const { overall, cases } = evidence;
  const has = (wanted: CaseVerdict["outcome"]): boolean => cases.some(({ outcome }) => outcome === wanted);
  if (isWorse(evidence)) return "down";
  if (overall.reading === "inconclusive" && has("regression")) return has("improvement") ? "mixed" : "down";
  // The cases that gave no evidence may be the very ones that broke.
  if (overall.cases === 0 || cases.some(({ missing_evidence }) => missing_evidence)) return "unknown";
  if (overall.reading === "better") return "up";
  // An agent that was flaky before shows a few newly flaky cases by chance, among more that always were.
  const flakes = cases.filter(({ outcome }) => outcome === "flake");
  if (flakes.filter(({ newly_flaky }) => newly_flaky).length > flakes.length / 2) return "unsteady";
  return has("improvement") ? "up" : "level";
}

function assess(quality: Quality, spending: readonly Trend[]): Efficiency["assessment"] {
  const [dearer, cheaper] = [spending.includes("up"), spending.includes("down")];
  if (quality === "unknown" || (!dearer && !cheaper)) return "neutral";
  if (!dearer && (quality === "up" || quality === "level")) return "win";
  return cheaper || quality === "up" || quality === "mixed" ? "trade_off" : "loss";
}

function describeRatio(what: string, { baseline, candidate }: PairedMeans, smallestStep: number): string {
  if (baseline === null || candidate === null) return `unknown ${what}`;
  if (candidate === baseline) return `the same ${what}`;
  if (Math.abs(candidate - baseline) <= smallestStep) return `about the same ${what}`;
  if (baseline === 0) return `a ${what} where there was none`;
  return `${(candidate / baseline).toFixed(2)}× the ${what}`;
}

export function efficiencyOf(pairs: readonly CasePair[], evidence: Evidence): Efficiency {
  const [cost, latency] = [spendMeans(pairs, "list_cost_usd"), spendMeans(pairs, "latency_ms")];
  const quality = qualityOf(evidence);
  return {
    cost_usd: cost,
    latency_ms: latency,
    assessment: assess(quality, [trendOf(cost, 0), trendOf(latency, NOTABLE_LATENCY_MS)]),
    summary: `${QUALITY_WORDS[quality]}, at ${describeRatio("cost", cost, 0)} and ${describeRatio("latency", latency, NOTABLE_LATENCY_MS)}`,
  };
}
