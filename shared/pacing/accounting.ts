import type { Load } from "./load.ts";
import type { BucketName } from "./rate-report.ts";

type Charge = (load: Load) => number;

/** One way in which a provider might keep a bucket. None of them says which way it uses. */
export interface Accounting {
  onArrival: Charge;
  /** The whole charge once the call has replied, after any refund. */
  inTheEnd: Charge;
  headersAt: "arrival" | "reply";
  /** Against what providers document, so it is followed only while it explains the headers better than the rest. */
  unlikely?: boolean;
}

function charged(onArrival: Charge, inTheEnd: Charge = onArrival): Accounting[] {
  return [
    { onArrival, inTheEnd, headersAt: "arrival" },
    { onArrival, inTheEnd, headersAt: "reply" },
  ];
}

/** Output is charged as it is used: at once, or afterwards. */
function byUse(input: Charge): Accounting[] {
  const used: Charge = (load) => input(load) + load.output;
  return [...charged(used), ...charged(input, used)];
}

/** Output is charged by its cap, with or without a refund. */
function byCap(input: Charge): Accounting[] {
  const capped: Charge = (load) => input(load) + load.cap;
  return [...charged(capped, (load) => input(load) + load.output), ...charged(capped)];
}

const nothing: Charge = () => 0;
const guessed: Charge = (load) => load.guessed;
const threeCharactersEach: Charge = (load) => (load.guessed * 4) / 3;
const counted: Charge = (load) => load.counted;
const uncached: Charge = (load) => load.uncached;

/** The first of each list is plain use, which applies until headers give something to compare the others with. */
export const ACCOUNTINGS: Record<BucketName, Accounting[]> = {
  requests: charged((load) => load.calls),
  tokens: [
    ...[counted, guessed].flatMap((input) => [...byUse(input), ...byCap(input), ...charged(input)]),
    ...charged(threeCharactersEach),
    ...charged((load) => load.counted_or_cap),
    ...charged((load) => load.guessed_or_cap),
  ],
  input_tokens: [...charged(counted), ...charged(uncached), ...charged(guessed), ...charged(guessed, uncached)],
  output_tokens: [
    ...byUse(nothing),
    // A header that follows the refund hides a held cap. Allowing for one anyway could mean one call at a time.
    ...byCap(nothing).map((accounting) => ({ ...accounting, unlikely: accounting.headersAt === "reply" })),
  ],
};

export function withSurcharge(accounting: Accounting, share: number): Accounting {
  if (share === 0) return accounting;
  return {
    ...accounting,
    onArrival: (load) => accounting.onArrival(load) * (1 + share),
    inTheEnd: (load) => accounting.inTheEnd(load) * (1 + share),
  };
}

/** What is set aside for calls that have not replied. */
export function reserved(accounting: Accounting, load: Load): number {
  return Math.max(accounting.onArrival(load), accounting.inTheEnd(load));
}
