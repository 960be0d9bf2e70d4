import { promisify } from "node:util";
import { crc32, deflateRaw } from "node:zlib";
import { Zip, type ZipInputFile } from "fflate";
import { pMapIterable } from "p-map";
import { z } from "zod";
import { articleIdOf, getCurrentDataset } from "../catalog/lookup.ts";
import { BadInputError, NotFoundError } from "../errors.ts";
import { resultsOfRun } from "../history/run-results.ts";
import { resultsOfVersion } from "../history/version-results.ts";
import { sum } from "../numbers.ts";
import { findCase } from "../pipelines/index.ts";
import { readRun } from "../runs/read-run.ts";
import { Result } from "../scoring/result.ts";
import { getRun } from "../store/runs.ts";
import type { Store } from "../store/store.ts";
import { buildBundle } from "./build.ts";
import { loadEvidence } from "./load.ts";
import { withSharedPrompt } from "./slim.ts";

/** Sized for a worker's 15 minutes. */
const MAX_BUNDLES = 5000;
const READS_AHEAD = 4;
const DEFLATE_METHOD = 8;
const PROMPTS_NOTE = "The system prompts of this zip. An input's _slim_ref is a key of prompts.";

/** Node's own, which works off the thread that answers requests. */
const deflate = promisify(deflateRaw);

interface ZipRequest {
  subagent: string;
  config_version: number;
  /** This run of the version, in place of each case's latest. */
  eval_run_id?: number;
  slim: boolean;
  include_failed: boolean;
}

export const ZipPlan = z.object({
  file_name: z.string(),
  slim: z.boolean(),
  text_chars: z.int(),
  /** `attempts` tells a resumed execution from the same one before. */
  members: z.array(Result.pick({ execution_id: true, run_id: true, case_id: true, attempts: true })),
});
export type ZipPlan = z.infer<typeof ZipPlan>;

/** The executions behind the version's figures. */
export async function planZip(store: Store, request: ZipRequest): Promise<ZipPlan> {
  const { config_version: version, eval_run_id: runId, slim } = request;
  const current = await getCurrentDataset(store, request.subagent);
  const { name } = current.dataset;
  const run = runId === undefined ? undefined : await getRun(store, runId);
  if (run && (run.dataset !== name || run.config_version !== version)) {
    throw new NotFoundError(`eval_run_id: run ${run.id} is of ${run.dataset} under v${run.config_version}`);
  }
  const results = run
    ? await resultsOfRun(store, run, current)
    : (await resultsOfVersion(store, current, version)).results;
  const chosen = results.filter(
    ({ status }) => status === "completed" || (request.include_failed && status === "failed"),
  );
  if (chosen.length === 0) {
    const fix = results.some(({ status }) => status === "failed")
      ? "; add include_failed=true for the failed ones"
      : "";
    throw new NotFoundError(`${name} has no completed execution under config version ${version}${fix}`);
  }
  if (chosen.length > MAX_BUNDLES) {
    throw new BadInputError(`A zip holds ${MAX_BUNDLES} bundles, not ${chosen.length}; export them one at a time`);
  }
  return ZipPlan.parse({
    file_name: `eval_bundles_v${version}_${name}${slim ? "_slim" : ""}.zip`,
    slim,
    text_chars: sum(chosen.map(({ case_id }) => findCase(current.dataset, case_id)?.text_chars ?? 0)),
    members: chosen,
  });
}

/** A fault of the store fails the whole zip, which can be asked for again. It never yields one with a gap. */
async function* filesOf(store: Store, { members, slim }: ZipPlan): AsyncGenerator<[name: string, content: object]> {
  const load = async ({ execution_id, run_id }: ZipPlan["members"][number]) =>
    loadEvidence(store, execution_id, await readRun(store, run_id));
  const prompts = new Map<string, object>();
  for await (const evidence of pMapIterable(members, load, { concurrency: READS_AHEAD })) {
    const built = buildBundle(evidence, { slim });
    const { bundle, prompt } = slim ? withSharedPrompt(built) : { bundle: built };
    if (prompt) prompts.set(prompt._slim_ref, { sha256: prompt.sha256, text: prompt.text });
    const { case_id, execution_id } = evidence.execution;
    yield [`article_${articleIdOf(case_id)}_${execution_id}.json`, bundle];
  }
  if (slim) yield ["_prompts.json", { description: PROMPTS_NOTE, prompts: Object.fromEntries(prompts) }];
}

/** The zip's bytes, made as they are taken, with a few bundles in memory at a time. */
export async function* zipChunks(store: Store, plan: ZipPlan): AsyncGenerator<Uint8Array> {
  const written: Uint8Array[] = [];
  const zip = new Zip((error, chunk) => {
    if (error) throw error;
    written.push(chunk);
  });
  for await (const [filename, content] of filesOf(store, plan)) {
    const bytes = Buffer.from(JSON.stringify(content, null, 2));
    const file: ZipInputFile = { filename, size: bytes.length, crc: crc32(bytes), compression: DEFLATE_METHOD };
    zip.add(file);
    file.ondata?.(null, await deflate(bytes), true);
    yield* written.splice(0);
  }
  zip.end();
  yield* written;
}
