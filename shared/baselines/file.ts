import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { z } from "zod";
import { faultAt, MEGABYTE, refuseOversized, type SourceFile } from "../config-files/source.ts";
import { BadInputError, describeIssue, messageOf } from "../errors.ts";
import { Baseline } from "./baseline.ts";

export const MAX_BASELINE_BYTES = 32 * MEGABYTE;
/** Leaves room for the rest of a request or reply within Lambda's 6 MB. */
const MAX_PACKED_CHARACTERS = 5_000_000;
const REPAIR = "restore the file from git, or delete it and capture again";

export const PackedBaseline = z
  .string()
  .max(MAX_PACKED_CHARACTERS)
  .describe("A baseline file, gzipped and then in base64.");

export function baselinePath(dataDir: string): string {
  return join(dataDir, "baseline.json");
}

function jsonOf({ path, text }: SourceFile): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw faultAt(path, `not valid JSON (${messageOf(error)}); ${REPAIR}`);
  }
}

export function parseBaseline(source: SourceFile): Baseline {
  const json = jsonOf(source);
  refuseOversized(json, source.path);
  const parsed = Baseline.safeParse(json);
  if (!parsed.success) throw faultAt(source.path, `${describeIssue(parsed.error)}; ${REPAIR}`);
  return parsed.data;
}

/** The fields of a replicate that take one line each, so that a diff tells a changed score from a changed latency. */
const ONE_LINE_FIELDS = new Set(["scores", "output", "failure", "target", "judge"]);

function layOut(value: unknown, indent: string): string {
  if (value === null || typeof value !== "object") return JSON.stringify(value);
  const inner = `${indent}  `;
  const fieldOf = ([key, child]: [string, unknown]): string =>
    `${JSON.stringify(key)}: ${"status" in value && ONE_LINE_FIELDS.has(key) ? JSON.stringify(child) : layOut(child, inner)}`;
  const [open, lines, close] = Array.isArray(value)
    ? ["[", value.map((child) => layOut(child, inner)), "]"]
    : [
        "{",
        Object.entries(value)
          .filter(([, child]) => child !== undefined)
          .map(fieldOf),
        "}",
      ];
  return lines.length === 0 ? open + close : `${open}\n${inner}${lines.join(`,\n${inner}`)}\n${indent}${close}`;
}

/** The same baseline always gives the same text. */
export function formatBaseline({ format_version, datasets }: Baseline): string {
  const sorted = Object.keys(datasets)
    .sort()
    .map((name) => [name, datasets[name]]);
  return `${layOut({ format_version, datasets: Object.fromEntries(sorted) }, "")}\n`;
}

export function packBaseline(baseline: Baseline): string {
  const packed = gzipSync(JSON.stringify(baseline)).toString("base64");
  if (packed.length <= MAX_PACKED_CHARACTERS) return packed;
  throw new BadInputError(
    `The baseline is ${(packed.length / 1e6).toFixed(1)} MB compressed, and one request or reply holds ` +
      `${MAX_PACKED_CHARACTERS / 1e6} MB; keep fewer datasets or replicates in it`,
  );
}

function unzip(packed: string): string {
  try {
    return gunzipSync(Buffer.from(packed, "base64"), { maxOutputLength: MAX_BASELINE_BYTES }).toString();
  } catch {
    throw faultAt("baseline", `send a file of up to ${MAX_BASELINE_BYTES / MEGABYTE} MB, gzipped and then in base64`);
  }
}

export function unpackBaseline(packed: string): Baseline {
  return parseBaseline({ path: "baseline", text: unzip(packed) });
}
