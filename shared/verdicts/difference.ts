import tQuantile from "@stdlib/stats-base-dists-t-quantile";
import { sum } from "../numbers.ts";
import { changeOf, pairedMeans, type ValuePair } from "./paired.ts";
import type { Difference } from "./verdict.ts";

/**
 * A few cases that happen not to move have no variance, and a plain t interval or bootstrap would call that certainty.
 * One imagined case at each extreme stands for the rare large change that a small set does not happen to hold.
 */
const PSEUDO_DIFFERENCES = [-1, 1];
const UPPER_QUANTILE = 0.975;
const POWER = 0.8;

function readingOf(low: number, high: number): Difference["reading"] {
  if (low > 0) return "better";
  return high < 0 ? "worse" : "inconclusive";
}

/** Takes each case's mean score, from 0 to 1, on either side. */
export function differenceOf(values: readonly ValuePair[]): Difference {
  const means = pairedMeans(values);
  if (values.length === 0) return { ...means, interval: null, reading: "inconclusive", smallest_detectable: null };
  const differences = [...values.map(changeOf), ...PSEUDO_DIFFERENCES];
  const count = differences.length;
  const centre = sum(differences) / count;
  const standardError = Math.sqrt(sum(differences.map((value) => (value - centre) ** 2)) / (count - 1) / count);
  const reach = tQuantile(UPPER_QUANTILE, count - 1) * standardError;
  const [low, high] = [Math.max(-1, centre - reach), Math.min(1, centre + reach)];
  // The pseudo-differences pull the centre towards zero, so a true change must be that much larger to show.
  const detectable = ((reach + tQuantile(POWER, count - 1) * standardError) * count) / values.length;
  return {
    ...means,
    interval: { low, high },
    reading: readingOf(low, high),
    smallest_detectable: detectable <= 1 ? detectable : null,
  };
}
