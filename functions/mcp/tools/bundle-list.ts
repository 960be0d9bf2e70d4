import pMap from "p-map";
import { z } from "zod";
import { articleIdOf } from "../../../shared/catalog/lookup.ts";
import type { Dataset } from "../../../shared/datasets/dataset.ts";
import { getBundle } from "../../../shared/evidence/build.ts";
import { Bundle } from "../../../shared/evidence/bundle.ts";
import { agentLabelOf } from "../../../shared/evidence/load.ts";
import { isTerminal, type Result } from "../../../shared/scoring/result.ts";
import type { Store } from "../../../shared/store/store.ts";
import { type DatasetResults, isFlawless } from "./selection.ts";

const READS_AT_ONCE = 8;

export const NestedBundle = Bundle.pick({ schema_version: true, bundle_id: true }).describe(
  "A whole bundle, as get_eval_bundle describes it.",
);

const Subject = z.object({
  record_id: z.int(),
  execution_id: z.int(),
  article_id: z.int(),
  subagent: z.string(),
  agent_name: z.string(),
});

export const BundleItem = Subject.extend({ bundle: NestedBundle });

export const BundleList = z.object({
  schema_version: z.literal("mcp_eval_bundles_v1"),
  matched_records: z.int(),
  exported_count: z.int(),
  skipped_count: z.int(),
  items: z.array(BundleItem).describe("Executions with a fault come first."),
  skipped: z
    .array(Subject.extend({ reason: z.enum(["not_finished", "over_max_bundles"]) }))
    .describe("get_eval_bundle fetches any of these."),
});

function subjectOf(dataset: Dataset, { execution_id, case_id }: Result): z.infer<typeof Subject> {
  return {
    record_id: execution_id,
    execution_id,
    article_id: articleIdOf(case_id),
    subagent: dataset.name,
    agent_name: agentLabelOf(dataset),
  };
}

export function keepResults(datasets: DatasetResults[], matches: (result: Result) => boolean): DatasetResults[] {
  return datasets.map(({ dataset, results }) => ({ dataset, results: results.filter(matches) }));
}

/** The bundles of up to `most` results. Every other result is named, with the reason. */
export async function listBundles(
  store: Store,
  datasets: DatasetResults[],
  { slim, most }: { slim: boolean; most: number },
): Promise<z.infer<typeof BundleList>> {
  const records = datasets
    .flatMap(({ dataset, results }) => results.map((result) => ({ result, subject: subjectOf(dataset, result) })))
    .sort((a, b) => Number(isFlawless(a.result)) - Number(isFlawless(b.result)));
  const chosen = new Set(records.filter(({ result }) => isTerminal(result)).slice(0, most));
  const items = await pMap(
    chosen,
    async ({ subject }) => ({ ...subject, bundle: await getBundle(store, subject.execution_id, { slim }) }),
    { concurrency: READS_AT_ONCE },
  );
  const skipped = records
    .filter((record) => !chosen.has(record))
    .map(({ subject, result }) => ({
      ...subject,
      reason: isTerminal(result) ? ("over_max_bundles" as const) : ("not_finished" as const),
    }));
  return {
    schema_version: "mcp_eval_bundles_v1",
    matched_records: records.length,
    exported_count: items.length,
    skipped_count: skipped.length,
    items,
    skipped,
  };
}
