import { z } from "zod";
import { addLoad, Load, noLoad } from "./load.ts";

/** Settled calls that were sent at about the same time. A header that is yet to come may predate them. */
export const PastCalls = z.object({
  sent_from: z.number(),
  sent_to: z.number(),
  replied_from: z.number(),
  replied_to: z.number(),
  load: Load,
});
export type PastCalls = z.infer<typeof PastCalls>;

const MOST_ENTRIES = 16;

/** Keeps the history in order of sending, and short, by merging the two neighbours that are closest in time. */
export function remember(history: PastCalls[], calls: PastCalls): void {
  history.splice(history.findLastIndex((entry) => entry.sent_from <= calls.sent_from) + 1, 0, calls);
  if (history.length <= MOST_ENTRIES) return;
  const spans = history.map((entry, index) => (history[index + 1]?.sent_to ?? Infinity) - entry.sent_from);
  const closest = spans.indexOf(Math.min(...spans));
  history.splice(closest, 2, merge(history.slice(closest, closest + 2)));
}

function merge(entries: PastCalls[]): PastCalls {
  return {
    sent_from: Math.min(...entries.map((entry) => entry.sent_from)),
    sent_to: Math.max(...entries.map((entry) => entry.sent_to)),
    replied_from: Math.min(...entries.map((entry) => entry.replied_from)),
    replied_to: Math.max(...entries.map((entry) => entry.replied_to)),
    load: entries.reduce((total, entry) => addLoad(total, entry.load), noLoad()),
  };
}
