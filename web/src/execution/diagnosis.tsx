import type { ReactNode } from "react";
import { formatPercent, formatTime, inOrder, inWords } from "../format.ts";
import { Badge, type Tone } from "../ui/badge.tsx";
import { Figures } from "../ui/content.tsx";
import { Icon } from "../ui/icon.tsx";
import type { Diagnosis } from "./queries.ts";
import { Section } from "./section.tsx";

const HIGH_UTILIZATION_PCT = 80;
const SEVERITY_TONES: Record<string, Tone> = { high: "bad", medium: "warn" };

function signal(text: string, isBad: boolean): ReactNode {
  if (!isBad) return text || "unknown";
  return (
    <span className="toned" data-tone="bad">
      <Icon name="warning" /> {text}
      <span className="visually-hidden"> (bad)</span>
    </span>
  );
}

function RunSignals({ signals }: { signals: NonNullable<Diagnosis["run_signals"]> }): ReactNode {
  const { truncation_detected: isCut, token_utilization_pct: used } = signals;
  const word = (value: string, bad: string[]): ReactNode => signal(value, bad.includes(value.toLowerCase()));
  return (
    <Section title="Run signals">
      <Figures
        values={{
          Truncation: isCut === null ? "unknown" : signal(isCut ? "detected" : "none", isCut),
          "Finish reason": word(signals.finish_reason, ["length", "error"]),
          "Context pressure": word(signals.context_pressure, ["high"]),
          "Contract compliance": word(signals.contract_compliance, ["partial", "violated"]),
          "Token utilization": used === null ? "unknown" : signal(`${used}%`, used > HIGH_UTILIZATION_PCT),
        }}
      />
    </Section>
  );
}

function Entries({
  title,
  entries,
}: {
  title: string;
  entries: { badge: ReactNode; text: string; note?: string }[];
}): ReactNode {
  if (entries.length === 0) return null;
  return (
    <Section title={title}>
      <ol className="entries labelled">
        {[...entries.entries()].map(([index, { badge, text, note }]) => (
          <li key={index}>
            {badge}
            <div className="prose">
              <p>{inOrder(text)}</p>
              {note && <p className="muted">{inOrder(note)}</p>}
            </div>
          </li>
        ))}
      </ol>
    </Section>
  );
}

/** A legacy file names the model that the server called, where a newer one names the agent. */
function authorOf({ authored_by, provider_used, model_used }: Diagnosis): string {
  const legacy = [provider_used, model_used].filter(Boolean).join(" / ");
  return authored_by || (legacy ? `${legacy} (legacy)` : "an unnamed agent");
}

export function DiagnosisCard({ diagnosis, number }: { diagnosis: Diagnosis; number: number }): ReactNode {
  const { failure_category: category, confidence, run_signals } = diagnosis;
  const causes = diagnosis.root_causes.map(({ severity, cause, evidence }) => ({
    badge: <Badge tone={SEVERITY_TONES[severity.toLowerCase()]}>{severity || "cause"}</Badge>,
    text: cause,
    note: evidence,
  }));
  const recommendations = diagnosis.recommendations
    .toSorted((a, b) => (a.priority ?? Number.MAX_VALUE) - (b.priority ?? Number.MAX_VALUE))
    .map(({ type, action, rationale }) => ({
      badge: <Badge>{inWords(type) || "action"}</Badge>,
      text: action,
      note: rationale,
    }));
  const violations = diagnosis.contract_violations.map((text) => ({ badge: <Badge tone="bad">broken</Badge>, text }));
  return (
    <article className="framed padded stack" aria-label={`Diagnosis ${number}`}>
      <header className="heading">
        <h3>Diagnosis {number}</h3>
        {category && <Badge tone={category === "correct_behavior" ? "good" : "info"}>{inWords(category)}</Badge>}
        {confidence !== null && <small>{formatPercent(confidence)} confident</small>}
        <small className="muted actions">
          {authorOf(diagnosis)} · {formatTime(diagnosis.created_at)}
        </small>
      </header>
      {diagnosis.imported && (
        <small className="muted">
          Imported from {diagnosis.imported.file} {diagnosis.agent_name && `for ${diagnosis.agent_name}`}
        </small>
      )}
      <p className="prose">{inOrder(diagnosis.summary)}</p>
      {run_signals && <RunSignals signals={run_signals} />}
      <Entries title="Root causes" entries={causes} />
      <Entries title="Recommendations" entries={recommendations} />
      <Entries title="Contract violations" entries={violations} />
    </article>
  );
}
