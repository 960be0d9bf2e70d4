import { z } from "zod";
import type { Usage } from "../models/model.ts";

/** Every quantity that a provider might charge for, of one call or summed over many. */
export const Load = z.object({
  calls: z.number(),
  /** Input tokens: from characters, as the provider counts them, and those less cache reads. */
  guessed: z.number(),
  counted: z.number(),
  uncached: z.number(),
  output: z.number(),
  cap: z.number(),
  /** The larger of the input and the output cap. */
  guessed_or_cap: z.number(),
  counted_or_cap: z.number(),
});
export type Load = z.infer<typeof Load>;

/** What replies have shown so far, as running means per call. */
export const Typical = z.object({
  replies: z.number(),
  guessed: z.number(),
  counted: z.number(),
  uncached: z.number(),
  output: z.number(),
});
export type Typical = z.infer<typeof Typical>;

const MEMORY_REPLIES = 32;
const MOST_UNEVENNESS = 0.15;
/** After one short reply, others may still run this share of the cap longer. */
const UNSEEN_OUTPUT_SHARE = 1 / 16;

export function noLoad(): Load {
  return { calls: 0, guessed: 0, counted: 0, uncached: 0, output: 0, cap: 0, guessed_or_cap: 0, counted_or_cap: 0 };
}

export function addLoad(total: Load, load: Load): Load {
  total.calls += load.calls;
  total.guessed += load.guessed;
  total.counted += load.counted;
  total.uncached += load.uncached;
  total.output += load.output;
  total.cap += load.cap;
  total.guessed_or_cap += load.guessed_or_cap;
  total.counted_or_cap += load.counted_or_cap;
  return total;
}

function loadOfCall(guessed: number, cap: number, counted: number, uncached: number, output: number): Load {
  const guessed_or_cap = Math.max(guessed, cap);
  return { calls: 1, guessed, counted, uncached, output, cap, guessed_or_cap, counted_or_cap: Math.max(counted, cap) };
}

export function actualLoad(guessed: number, cap: number, usage: Usage): Load {
  const { input_tokens, cache_read_tokens, output_tokens } = usage;
  return loadOfCall(guessed, cap, input_tokens, input_tokens - cache_read_tokens, output_tokens);
}

/** The likely load of a call that has not replied. It is put high while few replies have been seen. */
export function expectedLoad(guessed: number, cap: number, typical: Typical): Load {
  if (typical.replies === 0) return loadOfCall(guessed, cap, guessed, guessed, cap);
  // Where the provider's count differs from ours, the difference varies from text to text.
  const unevenness = Math.min(MOST_UNEVENNESS, Math.abs(typical.counted / Math.max(1, typical.guessed) - 1));
  const scale = (guessed / Math.max(1, typical.guessed)) * (1 + unevenness / typical.replies);
  const outputDoubt = Math.max(typical.output, cap * UNSEEN_OUTPUT_SHARE) / typical.replies;
  const output = Math.min(cap, typical.output + outputDoubt);
  return loadOfCall(
    guessed,
    cap,
    Math.ceil(typical.counted * scale),
    Math.ceil(typical.uncached * scale),
    Math.ceil(output),
  );
}

/** A plain mean of the first samples, which then follows the latest ones. `count` includes this sample. */
export function runningMean(mean: number, sample: number, count: number): number {
  return mean + (sample - mean) / Math.min(count, MEMORY_REPLIES);
}

/** Short outputs come back first, so while replies are few, one that overtook earlier calls counts for less. */
export function learnTypical(typical: Typical, load: Load, overtaken: number): void {
  const weight = 1 / (1 + overtaken / Math.max(1, typical.replies));
  typical.replies += weight;
  for (const part of ["guessed", "counted", "uncached", "output"] as const) {
    typical[part] += weight * (runningMean(typical[part], load[part], typical.replies) - typical[part]);
  }
}
