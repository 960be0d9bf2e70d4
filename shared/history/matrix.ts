import { z } from "zod";
import { type BaselineSide, findBaselineSide } from "../baselines/results.ts";
import type { CurrentDataset } from "../catalog/lookup.ts";
import { NotFoundError } from "../errors.ts";
import { mean } from "../numbers.ts";
import type { Run } from "../runs/run.ts";
import { getImportedBaseline } from "../store/baselines.ts";
import { listVersionModels } from "../store/dataset-versions.ts";
import { getRun, listRuns } from "../store/runs.ts";
import type { Store } from "../store/store.ts";
import type { Cell } from "./matrix-cell.ts";
import { type Cells, cellsOf, MatrixResult } from "./matrix-cell.ts";
import { cellsOfVersion } from "./matrix-column.ts";
import { type ResultView, viewOfResult } from "./result-view.ts";
import { resultsOfRun } from "./run-results.ts";

export const MatrixFilter = z.enum(["all", "imperfect", "failed", "differing"]);
export type MatrixFilter = z.infer<typeof MatrixFilter>;

const Heading = z.object({
  key: z.string().describe("Names the column in a row's cells: baseline, a run's id, or v and a version."),
  kind: z.enum(["baseline", "run", "version"]),
  config_version: z.int().nullable(),
  model: z.string(),
});

export const Matrix = z.object({
  columns: z.array(Heading).describe("The baseline, the run that was asked for, then versions, newest first."),
  total: z.int().describe("The cases that pass the search and the filter, over all pages."),
  rows: z.array(
    z.object({
      case_id: z.string(),
      title: z.string(),
      expected_count: z.int().nullable(),
      cells: z.record(z.string(), z.array(MatrixResult)).describe("Each column's replicates; empty where not run."),
    }),
  ),
});
export type Matrix = z.infer<typeof Matrix>;

interface MatrixRequest {
  /** Columns are the `versions` newest versions below `before`. */
  before?: number;
  versions: number;
  run?: number;
  search: string;
  show: MatrixFilter;
  offset: number;
  limit: number;
}

type Column = z.infer<typeof Heading> & { cells: Cells };

async function runOf(store: Store, { dataset: { name } }: CurrentDataset, id: number): Promise<Run> {
  const run = await getRun(store, id);
  if (run.dataset !== name) throw new NotFoundError(`Run ${id} is of ${run.dataset}, not of ${name}`);
  return run;
}

async function baselineOf(store: Store, { dataset }: CurrentDataset): Promise<BaselineSide | null> {
  return findBaselineSide(store, (await getImportedBaseline(store)).parts, dataset);
}

async function baselineColumn(store: Store, current: CurrentDataset): Promise<Column | null> {
  const baseline = await baselineOf(store, current);
  if (!baseline) return null;
  const cells = cellsOf(baseline.results);
  return { key: "baseline", kind: "baseline", config_version: null, model: baseline.model, cells };
}

async function runColumn(store: Store, current: CurrentDataset, id: number): Promise<Column> {
  const run = await runOf(store, current, id);
  const cells = cellsOf(await resultsOfRun(store, run, current));
  return { key: String(id), kind: "run", config_version: run.config_version, model: run.model, cells };
}

async function loadVersionColumn(
  store: Store,
  current: CurrentDataset,
  { version, model }: { version: number; model: string },
): Promise<Column> {
  const cells = await cellsOfVersion(store, current, version);
  return { key: `v${version}`, kind: "version", config_version: version, model, cells };
}

async function columnsOf(store: Store, current: CurrentDataset, request: MatrixRequest): Promise<Column[]> {
  const { before = Number.POSITIVE_INFINITY, versions, run } = request;
  const shown = (await listVersionModels(store, current.dataset.name))
    .filter(({ version }) => version < before)
    .slice(0, versions);
  const columns = await Promise.all([
    baselineColumn(store, current),
    run === undefined ? null : runColumn(store, current, run),
    ...shown.map((each) => loadVersionColumn(store, current, each)),
  ]);
  return columns.filter((column) => column !== null);
}

function hasFailed({ standing }: MatrixResult): boolean {
  return standing === "failed_model" || standing === "failed_infrastructure";
}

function isImperfect(result: MatrixResult): boolean {
  return hasFailed(result) || result.correct === 0;
}

/** Over the columns that have the figure, since a missing one is no evidence of a change. */
function differs(cells: MatrixResult[][]): boolean {
  return (["delta", "f1", "checklist", "answer_quality"] as const).some((figure) => {
    const means = cells.flatMap((cell) => mean(cell.map((result) => result[figure]))?.toFixed(9) ?? []);
    return new Set(means).size > 1;
  });
}

/** The column of the run that was asked for, or else the version with the latest result, or else the baseline. */
function findNewestReplicates(columns: Column[], caseId: string): MatrixResult[] {
  const listCells = (kind: Column["kind"]): Cell[] =>
    columns.flatMap((column) => (column.kind === kind && column.cells.get(caseId)) || []);
  const versions = listCells("version").sort((a, b) => b.updated_at.localeCompare(a.updated_at));
  return [...listCells("run"), ...versions, ...listCells("baseline")][0]?.replicates ?? [];
}

/** A version's number does not say when it last ran, so the latest run's version may be on another page. */
async function listUnshownLatest(store: Store, current: CurrentDataset, shown: Column[]): Promise<Column[]> {
  const [run] = await listRuns(store, { dataset: current.dataset.name }, { limit: 1 });
  if (!run || shown.some(({ key }) => key === `v${run.config_version}`)) return [];
  return [await loadVersionColumn(store, current, { version: run.config_version, model: run.model })];
}

async function createCaseFilter(
  store: Store,
  current: CurrentDataset,
  columns: Column[],
  { show, before }: MatrixRequest,
): Promise<(caseId: string) => boolean> {
  if (show === "all") return () => true;
  if (show === "differing") return (id) => differs(columns.map(({ cells }) => cells.get(id)?.replicates ?? []));
  const candidates = [...columns, ...(before === undefined ? await listUnshownLatest(store, current, columns) : [])];
  return (id) => findNewestReplicates(candidates, id).some(show === "failed" ? hasFailed : isImperfect);
}

/** A page of a dataset's cases, in its own order, by the config versions that it was run under. */
export async function pageOfMatrix(store: Store, current: CurrentDataset, request: MatrixRequest): Promise<Matrix> {
  const { search, offset, limit } = request;
  const columns = await columnsOf(store, current, request);
  const isShown = await createCaseFilter(store, current, columns, request);
  const wanted = search.trim().toLowerCase();
  const cases = current.dataset.cases.filter(
    ({ id, title }) => `${title}\n${id}`.toLowerCase().includes(wanted) && isShown(id),
  );
  return {
    columns: columns.map(({ cells, ...heading }) => heading),
    total: cases.length,
    rows: cases.slice(offset, offset + limit).map((entry) => ({
      case_id: entry.id,
      title: entry.title,
      expected_count: "expected_count" in entry ? entry.expected_count : null,
      cells: Object.fromEntries(columns.map(({ key, cells }) => [key, cells.get(entry.id)?.replicates ?? []])),
    })),
  };
}

/** One case's replicates in full, from a run or else from the baseline. */
export async function resultsOfCell(
  store: Store,
  current: CurrentDataset,
  { case_id, run }: { case_id: string; run?: number },
): Promise<ResultView[]> {
  const results =
    run === undefined
      ? ((await baselineOf(store, current))?.results ?? [])
      : await resultsOfRun(store, await runOf(store, current, run), current);
  return results.filter((result) => result.case_id === case_id).map((result) => viewOfResult(current.dataset, result));
}
