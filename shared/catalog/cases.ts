import { z } from "zod";
import { textHashesOf } from "../config/catalog.ts";
import { type AssistantCaseEntry, findCaseFault, toAssistantCase } from "../datasets/assistant-file.ts";
import { AssistantCase, type AssistantDataset, type Dataset, ExtractionCase } from "../datasets/dataset.ts";
import { requireEntry } from "../datasets/names.ts";
import { BadInputError, ConflictError, NotFoundError } from "../errors.ts";
import { redactUrl } from "../secrets/detect.ts";
import { recordAudit } from "../store/audit.ts";
import { editCatalog, getAddedCases, getDataset } from "../store/catalog.ts";
import type { Store } from "../store/store.ts";
import { getTexts } from "../store/texts.ts";
import { storeDataset } from "./entry.ts";
import { getCurrentDataset } from "./lookup.ts";

const common = { dataset: z.string(), text: z.string().describe("The article, or the prompt.") };

export const CaseView = z.discriminatedUnion("kind", [
  ExtractionCase.extend({ kind: z.literal("extraction"), ...common }),
  AssistantCase.extend({ kind: z.literal("assistant"), ...common }),
]);
export type CaseView = z.infer<typeof CaseView>;

function noSuchCase(dataset: string, id: string): NotFoundError {
  return new NotFoundError(`${dataset} has no case "${id}"; list its cases for their ids`);
}

export async function readCase(store: Store, name: string, id: string): Promise<CaseView> {
  const { dataset } = await getCurrentDataset(store, name);
  const entry = dataset.cases.find((each) => each.id === id);
  if (!entry) throw noSuchCase(dataset.name, id);
  const text = await store.bucket.getText(entry.text_sha256);
  return CaseView.parse({ ...entry, kind: dataset.kind, dataset: dataset.name, text });
}

function requireAssistant(dataset: Dataset): AssistantDataset {
  if (dataset.kind === "assistant") return dataset;
  throw new BadInputError(`${dataset.name} holds articles, which live in the config folder; use \`plumbline dataset\``);
}

/** `edit` gets the dataset as the config folder defines it. Returns the dataset's own name. */
async function editAddedCases(
  store: Store,
  { name, id }: { name: string; id: string },
  edit: (added: AssistantCase[], source: AssistantDataset) => Promise<AssistantCase[]>,
): Promise<string> {
  const { after } = await editCatalog(store, async (catalog) => {
    const entry = requireEntry(catalog, name);
    const dataset = requireAssistant(await getDataset(store, entry.key));
    const source = { ...dataset, cases: dataset.cases.filter((each) => each.source === "config") };
    if (source.cases.some((each) => each.id === id)) {
      throw new ConflictError(
        `The case "${id}" comes from the config folder; change it in datasets/${entry.name}.yaml`,
      );
    }
    const added = await edit(await getAddedCases(store, catalog, entry.name), source);
    const stored = { ...(await storeDataset(store, source, added)), source_hash: entry.source_hash };
    return {
      ...catalog,
      datasets: catalog.datasets.map((each) => (each === entry ? stored : each)),
      added_keys: { ...catalog.added_keys, [entry.name]: await store.bucket.putDocument("added", added) },
    };
  });
  return requireEntry(after, name).name;
}

export async function addCase(
  store: Store,
  name: string,
  entry: AssistantCaseEntry,
  caller: string,
): Promise<CaseView> {
  const { id, prompt } = entry;
  const added = toAssistantCase(entry, "api");
  const dataset = await editAddedCases(store, { name, id }, async (cases, source) => {
    if (cases.some((each) => each.id === id)) {
      throw new ConflictError(`id: ${source.name} already has the case "${id}"; remove it first, or use another id`);
    }
    const fault = findCaseFault([entry], source.judge !== undefined);
    if (fault) throw new BadInputError(`checks: ${fault.message}`);
    await store.bucket.putText(added.text_sha256, prompt);
    return [...cases, added];
  });
  await recordAudit(store, { action: "dataset.case_added", caller, details: { dataset, case_id: id } });
  return { ...added, kind: "assistant", dataset, text: prompt };
}

/** Its history stays until it is pruned. */
export async function removeCase(store: Store, name: string, id: string, caller: string): Promise<void> {
  const dataset = await editAddedCases(store, { name, id }, async (cases, source) => {
    if (!cases.some((each) => each.id === id)) throw noSuchCase(source.name, id);
    return cases.filter((each) => each.id !== id);
  });
  await recordAudit(store, { action: "dataset.case_removed", caller, details: { dataset, case_id: id } });
}

export const DatasetYaml = z.object({ file_name: z.string(), cases: z.int(), yaml: z.string() });
export type DatasetYaml = z.infer<typeof DatasetYaml>;

/** A whole file for `config/datasets/`, or only the added cases, to paste into one. */
export async function exportYaml(store: Store, name: string, onlyAdded: boolean): Promise<DatasetYaml> {
  const dataset = requireAssistant((await getCurrentDataset(store, name)).dataset);
  const chosen = dataset.cases.filter(({ source }) => !onlyAdded || source === "api");
  const [texts, { editYaml }] = await Promise.all([
    getTexts(store, textHashesOf([{ cases: chosen }])),
    import("../config-files/yaml-edit.ts"),
  ]);
  const cases = chosen.map(({ id, text_sha256, input, reference_answer, max_tool_errors, checks }) => {
    return { id, prompt: texts.get(text_sha256), input, reference_answer, max_tool_errors, checks };
  });
  const file_name = `${dataset.name}.yaml`;
  const target =
    dataset.target.type === "http" ? { ...dataset.target, url: redactUrl(dataset.target.url) } : dataset.target;
  const fields = onlyAdded ? { cases } : { target, judge: dataset.judge, cases };
  return { file_name, cases: cases.length, yaml: editYaml({ path: file_name, text: "" }, () => fields) };
}
