import { MAX_BASELINE_BYTES, packBaseline, parseBaseline } from "../shared/baselines/file.ts";
import { readSource } from "../shared/config-files/disk.ts";

/** Checks the file here, so that a fault names it, and gives it as the API takes it. */
export function readPackedBaseline(path: string): string {
  return packBaseline(parseBaseline(readSource(path, MAX_BASELINE_BYTES)));
}
