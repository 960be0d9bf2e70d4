import type { ReactNode } from "react";
import { Badge } from "../ui/badge.tsx";
import { Icon } from "../ui/icon.tsx";
import type { Figures } from "./queries.ts";

export function CompletenessBadge({ figures }: { figures: Figures }): ReactNode {
  if (figures.completeness === "green") return <Badge tone="good">complete</Badge>;
  return (
    <Badge tone="warn" title={figures.completeness_notes.join("\n")}>
      <Icon name="warning" />
      partial
    </Badge>
  );
}

/** Why a version is amber, one line a cause. */
export function CompletenessNotes({ figures }: { figures: Figures }): ReactNode {
  return figures.completeness_notes.map((note) => (
    <small key={note} className="toned" data-tone="warn">
      {note}
    </small>
  ));
}
