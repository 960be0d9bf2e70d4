import type { ReactNode } from "react";
import { inOrder } from "../format.ts";

/** A browser refuses a pattern that is very long. */
const MAX_PHRASE_CHARS = 4000;

interface Place {
  start: number;
  end: number;
}

/** Where a phrase first occurs, whatever its case and spacing. The label audit, not this, says that one is absent. */
export function placeOf(phrase: string, text: string): Place | null {
  const words = phrase
    .slice(0, MAX_PHRASE_CHARS)
    .trim()
    .replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const found = words === "" ? null : new RegExp(words.replace(/\s+/g, "\\s+"), "i").exec(text);
  return found && { start: found.index, end: found.index + found[0].length };
}

function bringIntoView(mark: HTMLElement | null): void {
  mark?.scrollIntoView({ block: "center" });
}

interface MarkedTextProps {
  text: string;
  places: readonly (Place | null)[];
  /** The mark that holds this offset is brought into view. */
  at?: number;
}

/** Places that overlap make one mark. */
export function MarkedText({ text, places, at = -1 }: MarkedTextProps): ReactNode {
  const marks: Place[] = [];
  for (const place of places.flatMap((each) => each ?? []).sort((a, b) => a.start - b.start)) {
    const last = marks.at(-1);
    if (last && place.start < last.end) last.end = Math.max(last.end, place.end);
    else marks.push({ ...place });
  }
  const parts = marks.flatMap(({ start, end }, index) => {
    const isCurrent = start <= at && at < end;
    return [
      inOrder(text.slice(marks[index - 1]?.end ?? 0, start)),
      <mark key={start} className="label-mark" aria-current={isCurrent} ref={isCurrent ? bringIntoView : undefined}>
        {inOrder(text.slice(start, end))}
      </mark>,
    ];
  });
  return [...parts, inOrder(text.slice(marks.at(-1)?.end ?? 0))];
}
