import { z } from "zod";
import { auditDataset, LabelAudit } from "../../../shared/catalog/label-audit.ts";
import { getCurrentDataset } from "../../../shared/catalog/lookup.ts";
import { pageOfVersions, VersionSummary, VersionView, viewOfVersion } from "../../../shared/catalog/versions.ts";
import { requireEntry } from "../../../shared/datasets/names.ts";
import { aggregateOfVersion, VersionAggregate } from "../../../shared/history/version-results.ts";
import { DatasetEntry, getCatalog } from "../../../shared/store/catalog.ts";
import { listVersionModels } from "../../../shared/store/dataset-versions.ts";
import { readTool } from "../tool.ts";
import { DatasetName, Id, limit } from "./arguments.ts";

const ListedDataset = DatasetEntry.pick({ name: true, kind: true, agent: true, aliases: true, cases: true });
const ListedCase = z.object({
  id: z.string(),
  title: z.string(),
  text_chars: z.int(),
  expected_count: z.int().optional(),
});

export const listEvalDatasets = readTool({
  name: "list_eval_datasets",
  title: "List the datasets",
  description: "The datasets with their agents, the active config version and the launch cap. Name one for its cases.",
  role: "viewer",
  input: { dataset: DatasetName.optional() },
  output: z.object({
    active_version: z.int(),
    max_executions: z.int().describe("The most that one run may have."),
    datasets: z.array(ListedDataset),
    cases: z.array(ListedCase).optional(),
  }),
  async read({ dataset: name }, { services }) {
    const catalog = await getCatalog(services);
    const cases = name ? (await getCurrentDataset(services, name)).dataset.cases : undefined;
    return {
      active_version: catalog.active_version,
      max_executions: services.settings.MAX_EVAL_EXECUTIONS_PER_LAUNCH,
      datasets: (name ? [requireEntry(catalog, name)] : catalog.datasets).map((entry) => ListedDataset.parse(entry)),
      cases: cases?.map((entry) => ListedCase.parse(entry)),
    };
  },
});

const Figures = VersionAggregate.pick({
  run_ids: true,
  completeness: true,
  completeness_notes: true,
  raw_mae: true,
  mean_f1: true,
  mean_passed: true,
  mean_answer_quality: true,
});

export const listConfigVersions = readTool({
  name: "list_config_versions",
  title: "List the config versions",
  description:
    "Config versions, newest first. With a dataset, each version that ran it has its figures. To say whether one is " +
    "better than another, use get_eval_verdict, which compares only the cases that both scored.",
  role: "viewer",
  input: {
    dataset: DatasetName.optional(),
    before: Id.optional().describe("For older versions: the last reply's next_before."),
    limit: limit(20, 100),
  },
  output: z.object({
    next_before: z.int().nullable(),
    versions: z.array(VersionSummary.extend({ figures: Figures.optional() })),
  }),
  async read({ dataset, before, limit }, { services }) {
    const summaries = await pageOfVersions(services, { before, limit });
    const current = dataset ? await getCurrentDataset(services, dataset) : null;
    const ran = current ? await listVersionModels(services, current.dataset.name) : [];
    const versions = summaries.map(async (summary) => {
      if (!current || !ran.some(({ version }) => version === summary.version)) return summary;
      return { ...summary, figures: Figures.parse(await aggregateOfVersion(services, current, summary.version)) };
    });
    return { next_before: summaries[limit - 1]?.version ?? null, versions: await Promise.all(versions) };
  },
});

export const getConfigVersion = readTool({
  name: "get_config_version",
  title: "Read a config version",
  description: "A version's providers, models, parameters and prompts. Read a prompt here before you override it.",
  role: "viewer",
  input: {
    config_version: Id.optional().describe("By default, the active one."),
    dataset: DatasetName.optional().describe("For this dataset's agent alone."),
  },
  output: VersionView,
  async read({ config_version, dataset }, { services }) {
    const catalog = await getCatalog(services);
    const view = await viewOfVersion(services, config_version ?? catalog.active_version);
    if (!dataset) return view;
    const { agent } = requireEntry(catalog, dataset);
    return { ...view, agents: Object.fromEntries(Object.entries(view.agents).filter(([name]) => name === agent)) };
  },
});

export const auditDatasetLabels = readTool({
  name: "audit_dataset_labels",
  title: "Audit a dataset's labels",
  description:
    "Labels that look wrong: absent from their article, repeated, at odds with the count, found by every version " +
    "and unlabelled, or never found. Each finding has its passage. It changes nothing; a person accepts a " +
    "suggestion with `plumbline dataset accept`.",
  role: "viewer",
  input: { dataset: DatasetName },
  output: LabelAudit,
  read: ({ dataset }, { services }) => auditDataset(services, dataset),
});
