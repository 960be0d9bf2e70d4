import type {
  CaseVerdict,
  ConfigChange,
  Difference,
  FailureCount,
  FailureRates,
  Outcome,
  PairedMeans,
  Report,
  Verdict,
} from "../verdict.ts";

export const OUTCOME_TITLES: Record<Outcome, string> = {
  regression: "Regressions",
  not_comparable: "Not comparable",
  flake: "Flakes",
  improvement: "Improvements",
  gap: "Pre-existing gaps",
  unchanged: "Unchanged",
};

export const GATE_WORDS = { 0: "Gate passed", 1: "Gate failed", 3: "Gate undecided: evidence is missing" };
const ASSESSMENT_WORDS = { win: " A win.", trade_off: " A trade-off.", loss: " A loss.", neutral: "" };

const MAX_FINDINGS = 5;

export const METRIC_COLUMNS = ["Dataset", "Metric", "Cases", "Baseline", "Candidate", "Change"];

function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

function fixed(value: number | null): string {
  return value === null ? "none" : value.toFixed(3);
}

function signed(value: number | null): string {
  return `${value !== null && value > 0 ? "+" : ""}${fixed(value)}`;
}

/** What follows "the total is". */
export function describeReading(verdict: Pick<Verdict, "overall" | "with_failures">): string {
  const { overall, with_failures } = verdict;
  const isWorse = overall.reading === "worse" || with_failures?.reading === "worse";
  return isWorse && (overall.interval?.high ?? 0) >= 0 ? "worse once model failures count" : overall.reading;
}

export function describeFailureRates({ baseline, candidate }: FailureRates): string {
  const describe = ({ failed, total }: FailureCount): string => `${failed} of ${total}`;
  return `Model failures, which are in no mean: ${describe(baseline)} executions → ${describe(candidate)}.`;
}

export function describeGate({ run_ids, decision, fault, is_current }: Verdict["gates"][number]): string {
  const runs = `${run_ids.length === 1 ? "run" : "runs"} ${run_ids.join(", ")}`;
  if (!decision) return `The gate of ${runs} ${fault ? "could not decide" : "has not decided yet"}.`;
  const replicates = plural(decision.confirmation_replicates, "further replicate");
  const scope = is_current
    ? ""
    : " It decided on the runs, labels and baseline of its launch, which differ from these.";
  return `${GATE_WORDS[decision.exit_code]}, for ${runs}, after ${replicates}.${scope}`;
}

/** A regression is in the headline whatever the total says, since a mean can hide one. */
export function headline({
  verdict,
  gate = verdict.gates.find(({ is_current }) => is_current)?.decision ?? undefined,
}: Report): string {
  const { counts, cases } = verdict;
  const newlyFlaky = cases.filter(({ newly_flaky }) => newly_flaky).length;
  const news = [
    plural(counts.regression, "regression"),
    plural(counts.improvement, "improvement"),
    ...(newlyFlaky > 0 ? [`${newlyFlaky} newly flaky`] : []),
    ...(counts.not_comparable > 0 ? [`${counts.not_comparable} not comparable`] : []),
  ];
  const total = describeReading(verdict);
  return `${gate ? `${GATE_WORDS[gate.exit_code]}. ` : ""}${news.join(", ")}; the total is ${total}`;
}

function describeChangeOf({ baseline, candidate, cases, delta, interval }: Difference): string {
  const range = interval ? ` (95% interval ${signed(interval.low)} to ${signed(interval.high)})` : "";
  return `${fixed(baseline)} → ${fixed(candidate)} over ${plural(cases, "case")}: ${signed(delta)}${range}`;
}

function describeTotal(total: Difference): string {
  if (!total.interval) return "No case has a score on both sides.";
  const reach =
    total.smallest_detectable === null
      ? "Too few cases to detect a change in the total."
      : `Smallest detectable change: ${fixed(total.smallest_detectable)}.`;
  return `Score ${describeChangeOf(total)}. ${reach}`;
}

/** Holds our own words and figures only, so it needs no escaping. */
export function summaryLines({ verdict, gate }: Report): string[] {
  const counts = Object.entries(verdict.counts) as [Outcome, number][];
  const { assessment, summary } = verdict.efficiency;
  return [
    describeTotal(verdict.overall),
    ...(verdict.with_failures?.reading === "worse"
      ? [`With each model failure as the worst of answers: ${describeChangeOf(verdict.with_failures)}.`]
      : []),
    ...(verdict.failure_rates ? [describeFailureRates(verdict.failure_rates)] : []),
    counts.map(([outcome, count]) => `${OUTCOME_TITLES[outcome]}: ${count}.`).join(" "),
    `Quality against list price and latency: ${summary}.${ASSESSMENT_WORDS[assessment]}`,
    ...(gate
      ? [`Confirmation replicates: ${gate.confirmation_replicates} of ${gate.confirmation_budget} allowed.`]
      : []),
    ...verdict.gates.map(describeGate),
  ];
}

export function metricRows({ datasets }: Verdict): [dataset: string, ...figures: string[]][] {
  const figures = ({ cases, baseline, candidate, delta }: PairedMeans): string[] => [
    String(cases),
    fixed(baseline),
    fixed(candidate),
    signed(delta),
  ];
  return datasets.flatMap(({ name: dataset, difference, metrics }) =>
    [{ name: "score", ...difference }, ...metrics].map((metric): [string, ...string[]] => [
      dataset,
      metric.name,
      ...figures(metric),
    ]),
  );
}

/** The cases worth a reader's time, by outcome. */
export function notableCases({ cases }: Verdict): [Outcome, CaseVerdict[]][] {
  return [...Map.groupBy(cases, ({ outcome }) => outcome)].filter(([outcome]) => outcome !== "unchanged");
}

export function describeEvidence(entry: CaseVerdict): string {
  if (entry.outcome === "regression") return `${entry.evidence} (${entry.confirmed ? "confirmed" : "unconfirmed"})`;
  if (entry.newly_flaky) return `${entry.evidence} (newly flaky)`;
  return entry.missing_evidence ? `${entry.evidence} (evidence is missing)` : entry.evidence;
}

/** The values are users' text and model output: each format must escape them. */
export function findingLists(entry: CaseVerdict): [label: string, values: string[]][] {
  const lists = {
    Lost: entry.lost,
    Gained: entry.gained,
    "New extra": entry.new_extras,
    "Dropped extra": entry.dropped_extras,
    Note: entry.notes,
  };
  return Object.entries(lists).filter(([, values]) => values.length > 0);
}

export function describeChange({ agent, field, baseline, candidate, diff }: ConfigChange): string {
  const subject = `${agent ?? "HTTP target"} ${field}`;
  return diff === null ? `${subject}: ${baseline ?? "unset"} → ${candidate ?? "unset"}` : subject;
}

/** Control characters could drive a terminal or break XML, and the bidirectional ones could reorder what is shown. */
export function oneLine(text: string): string {
  return text.toWellFormed().replace(/[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}\p{Noncharacter_Code_Point}]/gu, " ");
}

export function clip(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length).toWellFormed()}…` : text;
}

/** Renders the first `limit` entries, and says how many were left off. */
export function firstFew<Entry>(
  entries: readonly Entry[],
  limit: number,
  render: (entry: Entry) => string | string[],
  prefix: string,
): string[] {
  const more = entries.length > limit ? [`${prefix}and ${entries.length - limit} more`] : [];
  return [...entries.slice(0, limit).flatMap(render), ...more];
}

/** A few findings of each kind, one a line. `quote` makes a value safe for the format. */
export function briefFindings(entry: CaseVerdict, prefix: string, quote: (value: string) => string): string[] {
  return findingLists(entry).flatMap(([label, values]) =>
    firstFew(values, MAX_FINDINGS, (value) => `${prefix}${label}: ${quote(value)}`, prefix),
  );
}

/** The gate's reasons that no case's own line gives. */
export function generalReasons({ gate }: Report, quote: (dataset: string) => string): string[] {
  return (gate?.reasons ?? [])
    .filter(({ case_id }) => case_id === null)
    .map(({ dataset, message }) => (dataset ? `${quote(dataset)}: ${message}` : message));
}
