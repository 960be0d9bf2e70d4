import { z } from "zod";
import { articleIdOf, type CurrentDataset, loadEntry } from "../../../shared/catalog/lookup.ts";
import { requireEntry } from "../../../shared/datasets/names.ts";
import { Diagnosis } from "../../../shared/diagnosis/diagnosis.ts";
import { NotFoundError } from "../../../shared/errors.ts";
import { getBundle } from "../../../shared/evidence/build.ts";
import { Bundle } from "../../../shared/evidence/bundle.ts";
import { resultsOfRun } from "../../../shared/history/run-results.ts";
import { getCatalog } from "../../../shared/store/catalog.ts";
import { countDiagnoses, listDiagnoses } from "../../../shared/store/diagnoses.ts";
import { eachRun } from "../../../shared/store/runs.ts";
import type { Store } from "../../../shared/store/store.ts";
import { getTrace } from "../../../shared/traces/load.ts";
import { Trace } from "../../../shared/traces/trace.ts";
import { readTool } from "../tool.ts";
import { bundleForm, DatasetName, Id, limit, ofExecution } from "./arguments.ts";
import { BundleItem, BundleList, keepResults, listBundles } from "./bundle-list.ts";
import { type DatasetResults, RunLabel, Selected, selectRuns } from "./selection.ts";

const MAX_BUNDLES = 100;
const SAMPLE_BUNDLES = 3;

const ArticleId = z
  .union([Id, z.string().min(1).transform(articleIdOf)], "give an article_id, a URL or a case id")
  .describe("An article_id, a URL or a case id.");

const ofVersion = {
  config_version: RunLabel.describe("12 or v12 for all its runs, newest first; v12a for their first replicates."),
  subagent: DatasetName.optional(),
  ...bundleForm,
  max_bundles: limit(20, MAX_BUNDLES),
};

export const getEvalBundle = readTool({
  name: "get_eval_bundle",
  title: "Get one bundle",
  description:
    "The evidence of one execution: what the provider was sent, what it answered, the scores and the config.",
  role: "viewer",
  input: {
    ...ofExecution,
    attempt: Id.optional().describe("By default, the one that was scored."),
    ...bundleForm,
    inline_large_text: z.boolean().optional().describe("Ignored: all text is always in the bundle."),
    max_inline_chars: z.int().optional().describe("Ignored: a long reply has pages."),
  },
  output: Bundle,
  read: ({ execution_id, agent_name, attempt, slim }, { services }) =>
    getBundle(services, execution_id, { agentName: agent_name, attempt, slim }),
});

export const getEvalRun = readTool({
  name: "get_eval_run",
  title: "Get a run's bundles",
  description:
    `Slim bundles of a run: all those of one article, or else ${SAMPLE_BUNDLES}, faults first, with the rest named ` +
    "in `skipped`. Bundles are long; for the scores alone use list_eval_results.",
  role: "viewer",
  input: { run: RunLabel, article_id: ArticleId.optional(), subagent: DatasetName.optional() },
  output: Selected.extend(BundleList.shape),
  async read({ run, article_id, subagent }, { services }) {
    const { selected, datasets } = await selectRuns(services, run, { subagent });
    const wanted = keepResults(datasets, ({ case_id }) => !article_id || articleIdOf(case_id) === article_id);
    const list = await listBundles(services, wanted, { slim: true, most: article_id ? MAX_BUNDLES : SAMPLE_BUNDLES });
    if (article_id && list.matched_records === 0) {
      throw new NotFoundError(`article_id: ${run} did not run this article; list_eval_results shows those that it did`);
    }
    return { ...selected, ...list };
  },
});

export const getEvalBundlesByConfig = readTool({
  name: "get_eval_bundles_by_config",
  title: "Get a config version's bundles",
  description: "The bundles of a config version, faults first. Each takes about a page.",
  role: "viewer",
  input: ofVersion,
  output: Selected.extend(BundleList.shape),
  async read({ config_version, subagent, slim, max_bundles: most }, { services }) {
    const { selected, datasets } = await selectRuns(services, config_version, { subagent, withEarlierRuns: true });
    return { ...selected, ...(await listBundles(services, datasets, { slim, most })) };
  },
});

export const exportDiagnosedEvalBundles = readTool({
  name: "export_diagnosed_eval_bundles",
  title: "Get a config version's diagnosed bundles",
  description: "The bundles of a config version that have a saved diagnosis, each with its diagnoses.",
  role: "viewer",
  input: ofVersion,
  output: Selected.extend({
    ...BundleList.shape,
    items: z.array(BundleItem.extend({ diagnoses: z.array(Diagnosis) })),
  }),
  async read({ config_version, subagent, slim, max_bundles: most }, { services }) {
    const { selected, runs, datasets } = await selectRuns(services, config_version, {
      subagent,
      withEarlierRuns: true,
    });
    const counts = await countDiagnoses(services, Math.min(...runs.map((run) => run.first_execution_id)));
    const diagnosed = keepResults(datasets, ({ execution_id }) => execution_id in counts);
    const list = await listBundles(services, diagnosed, { slim, most });
    const items = list.items.map(async ({ bundle, ...item }) => {
      return { ...item, diagnoses: await listDiagnoses(services, item.execution_id), bundle };
    });
    return { ...selected, ...list, items: await Promise.all(items) };
  },
});

/** The article's replicates in the latest run that had it. */
async function latestResults(
  store: Store,
  current: CurrentDataset,
  { articleId, version }: { articleId: number; version?: number },
): Promise<DatasetResults[]> {
  const { dataset } = current;
  const entry = dataset.cases.find(({ id }) => articleIdOf(id) === articleId);
  if (!entry) return [];
  for await (const run of eachRun(store, { dataset: dataset.name, config_version: version })) {
    const results = (await resultsOfRun(store, run, current)).filter(({ case_id }) => case_id === entry.id);
    if (results.length > 0) return [{ dataset, results }];
  }
  return [];
}

export const getArticleEvalBundle = readTool({
  name: "get_article_eval_bundle",
  title: "Get an article's latest bundles",
  description: "One article's bundles from the latest run that had it, in each dataset that lists it.",
  role: "viewer",
  input: {
    article_id: ArticleId,
    subagent: DatasetName.optional(),
    config_version: Id.optional(),
    ...bundleForm,
    include_trace: z.boolean().default(false),
  },
  output: BundleList.extend({ article_id: z.int(), items: z.array(BundleItem.extend({ trace: Trace.optional() })) }),
  async read({ article_id, subagent, config_version, slim, include_trace }, { services }) {
    const catalog = await getCatalog(services);
    const wanted = { articleId: article_id, version: config_version };
    const entries = subagent ? [requireEntry(catalog, subagent)] : catalog.datasets;
    const found = await Promise.all(
      entries.map(async (entry) => latestResults(services, await loadEntry(services, entry), wanted)),
    );
    const list = await listBundles(services, found.flat(), { slim, most: MAX_BUNDLES });
    if (list.matched_records === 0) {
      throw new NotFoundError("article_id: no such run has this article; list_eval_results shows a run's articles");
    }
    const items = list.items.map(async ({ bundle, ...item }) => {
      return { ...item, trace: include_trace ? await getTrace(services, item.execution_id) : undefined, bundle };
    });
    return { article_id, ...list, items: await Promise.all(items) };
  },
});

export const getWorkflowExecutionTrace = readTool({
  name: "get_workflow_execution_trace",
  title: "Get an execution's trace",
  description: "One execution's model and tool calls as spans, in order, with their times, tokens and errors.",
  role: "viewer",
  input: { execution_id: ofExecution.execution_id },
  output: Trace,
  read: ({ execution_id }, { services }) => getTrace(services, execution_id),
});
