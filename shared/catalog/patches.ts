import { putArticles } from "../config-files/edit-articles.ts";
import { fromPieces, hashesIn } from "../config-files/file-pieces.ts";
import { patchFor } from "../config-files/patch.ts";
import { ARTICLE_INDEX, articlesPath, labelsPath } from "../config-files/paths.ts";
import type { ExtractionDataset } from "../datasets/dataset.ts";
import { requireEntry } from "../datasets/names.ts";
import type { ArticleRecord, Patch } from "../datasets/records.ts";
import { findSuggestions, suggestedRecords } from "../datasets/suggestions.ts";
import type { Placed } from "../datasets/sync.ts";
import { BadInputError, ConflictError } from "../errors.ts";
import { getCatalog, getDatasetFiles } from "../store/catalog.ts";
import type { Store } from "../store/store.ts";
import { getTexts } from "../store/texts.ts";
import { auditCurrent } from "./label-audit.ts";
import { loadEntry } from "./lookup.ts";

type Records = Map<string, Placed<ArticleRecord>[]>;

/** The config folder in git is the source, so a server changes an extractor's dataset only by offering a patch. */
async function patchDataset(
  store: Store,
  name: string,
  recordsFor: (dataset: ExtractionDataset, key: string) => Promise<Records>,
): Promise<Patch> {
  const catalog = await getCatalog(store);
  const { dataset, key } = await loadEntry(store, requireEntry(catalog, name));
  if (dataset.kind !== "extraction") throw new BadInputError(`${dataset.name} holds prompts; add a case to it instead`);
  if (!catalog.files_key) {
    throw new ConflictError("These datasets are the package's; copy them with `plumbline dataset export` and `import`");
  }
  const records = await recordsFor(dataset, key);
  const { folder, files } = await getDatasetFiles(store, catalog.files_key);
  const paths = [ARTICLE_INDEX, articlesPath(dataset.name), labelsPath(dataset.name)];
  const pieces = Object.entries(files).filter(([path]) => paths.includes(path));
  const texts = await getTexts(store, new Set(pieces.flatMap(([, each]) => hashesIn(each))));
  const sources = new Map(pieces.map(([path, each]) => [path, fromPieces(each, texts)]));
  return patchFor(folder, sources, (read) => putArticles(read, records));
}

export function patchForFindings(store: Store, name: string, ids: string[]): Promise<Patch> {
  return patchDataset(store, name, async (dataset, key) => {
    const { findings } = await auditCurrent(store, { dataset, key });
    return suggestedRecords([dataset], findSuggestions(findings, ids));
  });
}

export function patchForArticle(store: Store, name: string, value: ArticleRecord): Promise<Patch> {
  return patchDataset(store, name, async (dataset) => {
    if (dataset.cases.some(({ id }) => id === value.url)) {
      throw new ConflictError(`url: ${dataset.name} already has ${value.url}; give another`);
    }
    return new Map([[dataset.name, [{ value, place: "The article" }]]]);
  });
}
