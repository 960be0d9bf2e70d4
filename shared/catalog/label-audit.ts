import { z } from "zod";
import { textHashesOf } from "../config/catalog.ts";
import { BadInputError } from "../errors.ts";
import { Finding } from "../extraction/finding.ts";
import { resultsOfVersion } from "../history/version-results.ts";
import { listVersionModels } from "../store/dataset-versions.ts";
import type { Store } from "../store/store.ts";
import { getTexts } from "../store/texts.ts";
import { type CurrentDataset, getCurrentDataset } from "./lookup.ts";

const LATEST_VERSIONS = 5;

export const LabelAudit = z.object({
  dataset: z.string(),
  versions: z.array(z.int()).describe("The latest config versions that were run, whose results were read."),
  findings: z.array(Finding),
});
export type LabelAudit = z.infer<typeof LabelAudit>;

export async function auditCurrent(store: Store, current: CurrentDataset): Promise<LabelAudit> {
  const { dataset } = current;
  if (dataset.kind !== "extraction") {
    throw new BadInputError(`${dataset.name} has checks in place of labels; audit an extractor's dataset`);
  }
  const versions = (await listVersionModels(store, dataset.name)).slice(0, LATEST_VERSIONS).map((each) => each.version);
  const [texts, results, { auditAgainstRuns, auditLabels }] = await Promise.all([
    getTexts(store, textHashesOf([dataset])),
    Promise.all(versions.map(async (version) => (await resultsOfVersion(store, current, version)).results)),
    import("../extraction/audit.ts"),
  ]);
  const findings = [...auditLabels(dataset, texts), ...auditAgainstRuns(dataset, texts, results)];
  return { dataset: dataset.name, versions, findings };
}

/** Labels that look wrong, from the articles and from the latest versions' results. No model is called. */
export async function auditDataset(store: Store, name: string): Promise<LabelAudit> {
  return auditCurrent(store, await getCurrentDataset(store, name));
}
