import { uniformFloat64 } from "pure-rand/distribution/uniformFloat64";
import { xoroshiro128plus } from "pure-rand/generator/xoroshiro128plus";

export type Range = [low: number, high: number];

/** Seeded draws, spread evenly over a range. */
export function seededDraw(seed: number): (range: Range) => number {
  const generator = xoroshiro128plus(seed);
  // Neighbouring seeds begin alike.
  generator.jump();
  return ([low, high]) => low + (high - low) * uniformFloat64(generator);
}
