/** The names are those of an aggregate's `score_distribution`. */
export type Badge = "exact" | "within_2" | "over_2";

const CLOSE_MATCH = 2;

/** How far a count is from its label. `delta` may be a mean over replicates. */
export function badgeOf(delta: number): Badge {
  if (delta === 0) return "exact";
  return Math.abs(delta) <= CLOSE_MATCH ? "within_2" : "over_2";
}
