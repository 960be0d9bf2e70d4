import type { ReactNode } from "react";
import { Link } from "wouter";
import { describeFailureRates, describeGate, describeReading } from "../../../shared/verdicts/reports/wording.ts";
import type { Difference, Efficiency, PairedMeans, Verdict } from "../../../shared/verdicts/verdict.ts";
import { countOf, formatCost, formatDuration } from "../format.ts";
import { Badge } from "../ui/badge.tsx";
import { Figures } from "../ui/content.tsx";
import { buildGateHref, describeGateState } from "../ui/gate-link.tsx";
import { Panel } from "../ui/panel.tsx";
import { Notice } from "../ui/states.tsx";
import { formatChange, formatMean, TotalChange } from "./figures.tsx";
import { Interval } from "./interval.tsx";
import { pendingIn } from "./queries.ts";

const ASSESSMENTS = {
  win: <Badge tone="good">a win</Badge>,
  trade_off: <Badge tone="warn">a trade-off</Badge>,
  loss: <Badge tone="bad">a loss</Badge>,
  neutral: null,
};

function explain({ reading, interval, smallest_detectable: smallest }: Difference): string {
  const excludesZero = interval !== null && (interval.low > 0 || interval.high < 0);
  if (reading === "worse" && (interval?.high ?? 0) >= 0)
    return "The score leaves out the failures, which make the total worse.";
  if (reading === "inconclusive" && excludesZero) return "The gain in score does not hold once model failures count.";
  if (excludesZero) return "The interval excludes zero, so this is unlikely to be noise.";
  return smallest === null
    ? "There are too few cases to detect a change in the total, so go by the cases."
    : `The interval includes zero. These cases can detect a change of about ${formatMean(smallest)}.`;
}

function toneOf(count: number, tone: string): { className?: string; "data-tone"?: string } {
  return count > 0 ? { className: "toned", "data-tone": tone } : {};
}

function Gates({ gates }: Pick<Verdict, "gates">): ReactNode {
  return gates.map((gate) => (
    <Notice
      key={gate.id}
      tone={describeGateState(gate).tone}
      action={<Link href={buildGateHref(gate.id)}>Open the gate</Link>}
    >
      {describeGate(gate)}
    </Notice>
  ));
}

interface TotalProps extends Pick<Verdict, "counts" | "with_failures" | "failure_rates" | "gates"> {
  difference: Difference;
}

/** A regression is in the headline whatever the total says, since a mean can hide one. */
export function Total({ difference, counts, with_failures, failure_rates, gates }: TotalProps): ReactNode {
  const { interval, baseline, candidate, cases } = difference;
  const reading = describeReading({ overall: difference, with_failures });
  if (cases === 0 && counts.regression + counts.improvement === 0) {
    return (
      <>
        <Gates gates={gates} />
        <p className="headline">Nothing can be compared</p>
        <small className="muted">
          No case has a score on both sides. Run the same cases on each, and resume any run whose calls failed.
        </small>
      </>
    );
  }
  return (
    <>
      <Gates gates={gates} />
      <p className="headline">
        {" "}
        <span {...toneOf(counts.regression, "bad")}>{countOf(counts.regression, "regression")}</span>,{" "}
        <span {...toneOf(counts.improvement, "good")}>{countOf(counts.improvement, "improvement")}</span>; the total is{" "}
        <span {...toneOf(Number(reading !== "inconclusive"), reading === "better" ? "good" : "bad")}>{reading}</span>
      </p>
      {failure_rates && <Notice tone="warn">{describeFailureRates(failure_rates)}</Notice>}
      {interval && (
        <>
          {" "}
          <Figures
            values={{
              Score: `${formatMean(baseline)} → ${formatMean(candidate)}`,
              Change: <TotalChange difference={difference} />,
              "95% interval": `${formatChange(interval.low)} to ${formatChange(interval.high)}`,
              "Scored on both sides": countOf(cases, "case"),
            }}
          />
          <Interval difference={difference} />
        </>
      )}
      <small className="muted">
        {interval ? explain(difference) : "No case has a score on both sides."}
        {counts.not_comparable > 0 && ` ${countOf(counts.not_comparable, "case")} could not be compared.`}
      </small>
    </>
  );
}

export function StillRunning({ verdict }: { verdict: Verdict }): ReactNode {
  const pending = pendingIn(verdict);
  return pending > 0 && <Notice>This may still change: it waits for {countOf(pending, "execution")}.</Notice>;
}

function shift({ baseline, candidate }: PairedMeans, format: (value: number) => string): string {
  return baseline === null || candidate === null ? "unknown" : `${format(baseline)} → ${format(candidate)}`;
}

export function Spending({ efficiency }: { efficiency: Efficiency }): ReactNode {
  return (
    <Panel title="Cost and latency" summary={ASSESSMENTS[efficiency.assessment]}>
      <p className="sentence">{efficiency.summary}.</p>
      <dl className="spending">
        <dt className="muted">Cost per 1,000 cases</dt>
        <dd>{shift(efficiency.cost_usd, (usd) => formatCost(usd * 1000))}</dd>
        <dt className="muted">Latency per case</dt>
        <dd>{shift(efficiency.latency_ms, formatDuration)}</dd>
      </dl>
      <small className="muted">The agent's calls at list price, so batching or reuse is no win.</small>
    </Panel>
  );
}
