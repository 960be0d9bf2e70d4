import type { ReactNode } from "react";
import { badgeOf } from "../../../shared/scoring/badge.ts";
import type { FailureReason } from "../../../shared/scoring/failure.ts";
import { formatNumber, formatScore, inWords } from "../format.ts";
import { Badge } from "./badge.tsx";
import { Icon } from "./icon.tsx";

export const COUNT_TONES = { exact: "good", within_2: "warn", over_2: "bad" } as const;

function Tick({ meaning }: { meaning: string }): ReactNode {
  return (
    <Badge tone="good" title={meaning}>
      <Icon name="check" />
      <span className="visually-hidden">{meaning}</span>
    </Badge>
  );
}

/** `error` is how far a count is from its label, or the mean of that over replicates. */
export function CountBadge({ error }: { error: number }): ReactNode {
  const badge = badgeOf(error);
  if (badge === "exact") return <Tick meaning="exact" />;
  const label = badge === "over_2" ? "±3+" : `±${formatNumber(error)}`;
  return <Badge tone={COUNT_TONES[badge]}>{label}</Badge>;
}

/** How far the items agree with their labels. Beside a count it `showsValue`; beside the F1 itself it is in words. */
export function ItemsBadge({ f1, showsValue }: { f1: number; showsValue?: boolean }): ReactNode {
  const [tone, words] =
    f1 === 1 ? (["good", "all"] as const) : f1 === 0 ? (["bad", "none"] as const) : (["warn", "partly"] as const);
  return (
    <Badge tone={tone} title={`Items that agree with their labels: ${words}`}>
      {showsValue ? `F1 ${formatScore(f1)}` : words}
    </Badge>
  );
}

/** `share` is of the replicates that passed. */
export function PassBadge({ share }: { share: number }): ReactNode {
  if (share === 1) return <Badge tone="good">pass</Badge>;
  return share === 0 ? <Badge tone="bad">fail</Badge> : <Badge tone="warn">flaky</Badge>;
}

const LIMITS: Partial<Record<FailureReason, { label: string; advice: string }>> = {
  throttled: { label: "TPM rate limit", advice: "The provider throttled the call. Raise the throttle, or resume." },
  quota_exceeded: { label: "quota exceeded", advice: "The provider's quota is spent. Raise it, then resume." },
};

export function FailureBadge({ reason }: { reason: FailureReason }): ReactNode {
  const limit = LIMITS[reason];
  if (!limit) {
    const words = `failed: ${inWords(reason.replace(/_failed$/, ""))}`;
    return (
      <Badge tone="bad" title={words}>
        <span className="truncate">{words}</span>
      </Badge>
    );
  }
  return (
    <Badge tone="bad" title={limit.advice}>
      <Icon name="warning" />
      <span className="truncate">{limit.label}</span>
    </Badge>
  );
}
