import type { ReactNode } from "react";
import { Link } from "wouter";
import { inOrder } from "../format.ts";
import { Badge, type Tone } from "../ui/badge.tsx";
import { Rewording } from "../ui/config-changes.tsx";
import { MarkedText, placeOf } from "./marked-text.tsx";
import { caseHref, type Finding } from "./queries.ts";

export const KINDS: Record<Finding["kind"], { label: string; tone: Tone }> = {
  label_absent: { label: "Not in the article", tone: "bad" },
  duplicate_label: { label: "Duplicate", tone: "warn" },
  count_mismatch: { label: "Count disagrees", tone: "warn" },
  stub_article: { label: "Stub article", tone: "warn" },
  unlabelled_item: { label: "Found, not labelled", tone: "info" },
  never_found: { label: "Never found", tone: "neutral" },
};

function partsOf(suggestion: NonNullable<Finding["suggestion"]>): [words: string, text: string] {
  switch (suggestion.action) {
    case "add_label":
      return ["Add the label", suggestion.label];
    case "remove_label":
      return ["Remove the label", suggestion.label];
    case "replace_label":
      return ["Replace the label", ""];
    case "set_count":
      return ["Set the count to", String(suggestion.count)];
  }
}

interface FindingItemProps {
  finding: Finding;
  title: string;
  isChosen: boolean;
  onChoose(isChosen: boolean): void;
}

export function FindingItem({ finding, title, isChosen, onChoose }: FindingItemProps): ReactNode {
  const { kind, dataset, case_id, item, message, passage, suggestion } = finding;
  const [words, text] = suggestion ? partsOf(suggestion) : ["", ""];
  return (
    <li className="stack tight padded">
      <div className="row">
        <Badge tone={KINDS[kind].tone}>{KINDS[kind].label}</Badge>
        <Link href={caseHref(dataset, case_id)} title={case_id}>
          {title}
        </Link>
      </div>
      <p>{inOrder(message)}</p>
      {passage && (
        <blockquote className="text-block mono">
          {kind === "label_absent" && <span className="muted">Nearest passage: </span>}
          <MarkedText
            text={passage}
            places={[placeOf(suggestion?.action === "replace_label" ? suggestion.replacement : (item ?? ""), passage)]}
          />
        </blockquote>
      )}
      {suggestion && (
        <label className="choice">
          <input type="checkbox" checked={isChosen} onChange={(event) => onChoose(event.target.checked)} />
          <span>
            <strong>{words}</strong> <code>{inOrder(text)}</code>
          </span>
        </label>
      )}
      {suggestion?.action === "replace_label" && (
        <div className="diff mono">
          <Rewording removed={suggestion.label} added={suggestion.replacement} />
        </div>
      )}
    </li>
  );
}
