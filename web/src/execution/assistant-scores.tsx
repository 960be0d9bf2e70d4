import type { ReactNode } from "react";
import { formatScore, inOrder } from "../format.ts";
import { Badge } from "../ui/badge.tsx";
import { PassBadge } from "../ui/result-badges.tsx";
import type { Result } from "./queries.ts";
import { Section } from "./section.tsx";

/** Failed checks come first. */
export function Checks({ result: { checks } }: { result: Result }): ReactNode {
  if (!checks?.length) return null;
  const ordered = [...checks.entries()].sort(([, a], [, b]) => Number(a.passed) - Number(b.passed));
  return (
    <Section title="Checks" count={checks.length}>
      <ul className="entries">
        {ordered.map(([index, { name, passed, hint }]) => (
          <li key={index}>
            <PassBadge share={Number(passed)} />
            <div>
              <code>{name}</code> {!passed && hint && <span className="muted">{inOrder(hint)}</span>}
            </div>
          </li>
        ))}
      </ul>
    </Section>
  );
}

export function Judgement({ result: { answer_quality, answer_quality_explanation } }: { result: Result }): ReactNode {
  if (answer_quality_explanation === null) return null;
  return (
    <Section title="The judge's explanation">
      <ul className="entries">
        <li>
          {answer_quality === null ? <Badge tone="warn">ungraded</Badge> : <Badge>{formatScore(answer_quality)}</Badge>}
          <p className="prose">{inOrder(answer_quality_explanation)}</p>
        </li>
      </ul>
    </Section>
  );
}
