import type { Tone } from "../ui/badge.tsx";
import type { PlacedItem } from "./queries.ts";

/** What went wrong comes first, in the list and where highlights overlap. */
export const ITEM_KINDS: Record<PlacedItem["kind"], { title: string; sign: string; tone: Tone }> = {
  missed: { title: "Missed", sign: "−", tone: "bad" },
  extra: { title: "Extra", sign: "+", tone: "warn" },
  matched: { title: "Matched", sign: "=", tone: "good" },
  acceptable: { title: "Acceptable", sign: "~", tone: "neutral" },
  found: { title: "Found", sign: "•", tone: "info" },
  expected: { title: "Expected", sign: "?", tone: "info" },
};

export function inKindOrder(items: PlacedItem[]): PlacedItem[] {
  return Object.keys(ITEM_KINDS).flatMap((kind) => items.filter((item) => item.kind === kind));
}
