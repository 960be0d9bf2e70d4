import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import { describeEvidence, findingLists } from "../../../../shared/verdicts/reports/wording.ts";
import type { CaseSide, CaseVerdict, Verdict } from "../../../../shared/verdicts/verdict.ts";
import { caseHref } from "../../datasets/queries.ts";
import { formatScore, inOrder } from "../../format.ts";
import { Badge, type Tone } from "../../ui/badge.tsx";
import { ExecutionLink } from "../../ui/content.tsx";
import { OUTCOMES, SHORTFALLS } from "../figures.tsx";

const FIRST_FEW = 4;
const TONES: Record<string, Tone> = { Lost: "bad", Gained: "good", "New extra": "bad", "Dropped extra": "good" };

function Side({ name, side, score }: { name: string; side: CaseSide; score: number | null }): ReactNode {
  const [first, ...others] = side.execution_ids;
  const unscored = side.standing ? SHORTFALLS[side.standing === "scored" ? "ungraded" : side.standing] : "not run";
  const shown = score === null ? unscored : formatScore(score);
  const label = <small className="muted truncate">{name.replace(/^experiment /, "")}</small>;
  if (first === undefined) {
    return (
      <div
        className="case-side"
        title={side.standing ? "The baseline file keeps scores, and no executions" : undefined}
      >
        <div>
          {label} {shown}
        </div>
      </div>
    );
  }
  return (
    <div className="case-side">
      <ExecutionLink id={first}>
        {label} {shown}
      </ExecutionLink>
      {others.length > 0 && (
        <small className="side-replicates">
          {side.execution_ids.map((id, index) => (
            <ExecutionLink key={id} id={id}>
              <span className="visually-hidden">{name}, replicate </span>
              {index + 1}
            </ExecutionLink>
          ))}
        </small>
      )}
    </div>
  );
}

function Findings({ label, values }: { label: string; values: string[] }): ReactNode {
  const [isOpen, setIsOpen] = useState(false);
  const tone = TONES[label];
  return (
    <div data-tone={tone ?? "neutral"}>
      <dt className="toned">{label}</dt>
      <dd>
        {(isOpen ? values : values.slice(0, FIRST_FEW)).map((value) =>
          tone ? <code key={value}>{inOrder(value)}</code> : <span key={value}>{inOrder(value)}</span>,
        )}
        {values.length > FIRST_FEW && (
          <button type="button" className="quiet" onClick={() => setIsOpen(!isOpen)}>
            {isOpen ? "Show fewer" : `Show all ${values.length}`}
          </button>
        )}
      </dd>
    </div>
  );
}

export function CaseRow({ entry, title, verdict }: { entry: CaseVerdict; title: string; verdict: Verdict }): ReactNode {
  const { label, tone } = OUTCOMES[entry.outcome];
  const findings = findingLists(entry);
  return (
    <li>
      <div className="case-subject">
        <Badge tone={tone}>{label}</Badge>{" "}
        <Link href={caseHref(entry.dataset, entry.case_id)} title={entry.case_id}>
          {title}
        </Link>
        <small className="muted below">
          {entry.dataset} · {describeEvidence(entry)}
        </small>
      </div>
      <div className="case-sides">
        <Side name={verdict.baseline} side={entry.baseline} score={entry.baseline_score} />
        <span className="muted" aria-hidden="true">
          →
        </span>
        <Side name={verdict.candidate} side={entry.candidate} score={entry.candidate_score} />
      </div>
      {findings.length > 0 && (
        <dl className="case-findings small">
          {findings.map(([name, values]) => (
            <Findings key={name} label={name} values={values} />
          ))}
        </dl>
      )}
    </li>
  );
}
