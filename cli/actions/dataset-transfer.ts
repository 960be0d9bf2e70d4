import { writeFileSync } from "node:fs";
import { extname } from "node:path";
import { type DatasetKind, datasetKinds, requireKind } from "../../shared/config-files/dataset-kinds.ts";
import { readSource } from "../../shared/config-files/disk.ts";
import { hasDatasets, PACKAGE_CONFIG } from "../../shared/config-files/folder.ts";
import { importRows } from "../../shared/config-files/import-rows.ts";
import { loadConfig } from "../../shared/config-files/load.ts";
import { assistantPath } from "../../shared/config-files/paths.ts";
import { formatRows, parseRows, type RowFormat } from "../../shared/config-files/row-files.ts";
import { type FileReader, faultAt, MAX_DATA_FILE_BYTES } from "../../shared/config-files/source.ts";
import { SPREADSHEET_CELL_CHARS } from "../../shared/config-files/spreadsheet-cells.ts";
import { createStoredCaseReader } from "../../shared/config-files/stored-cases.ts";
import { folderReader } from "../../shared/config-files/write.ts";
import { type Row, rowsOf } from "../../shared/datasets/records.ts";
import { BadInputError, messageOf } from "../../shared/errors.ts";
import { ExitCode } from "../exit-code.ts";
import { folderOptions, type GlobalOptions } from "../options.ts";
import { notify, print, printable } from "../output.ts";
import { chooseDatasets, counted, noteServerUnused, saveEdit } from "./dataset-edit.ts";

const FORMAT_BY_EXTENSION = new Map<string, RowFormat>([
  [".csv", "csv"],
  [".tsv", "csv"],
  [".jsonl", "jsonl"],
  [".ndjson", "jsonl"],
]);

interface ImportOptions extends GlobalOptions {
  dataset?: string;
  format?: RowFormat;
}

interface ExportOptions extends GlobalOptions {
  dataset?: string[];
  format?: RowFormat | "yaml";
  onlyAdded?: boolean;
  out?: string;
}

function formatOf(path: string): RowFormat {
  const format = FORMAT_BY_EXTENSION.get(extname(path).toLowerCase());
  if (!format) throw faultAt(path, "unknown format; name the file .csv or .jsonl, or give --format");
  return format;
}

/** Rows do not carry an assistant's target, so one of the package's datasets starts from the package's file. */
function createImportReader(directory: string, kinds: DatasetKind[]): FileReader {
  if (hasDatasets(directory)) return folderReader(directory);
  const shipped = kinds.filter(({ kind }) => kind === "assistant").map(({ name }) => assistantPath(name));
  return (path) => (shipped.includes(path) ? folderReader(PACKAGE_CONFIG)(path) : undefined);
}

export async function importCases(options: ImportOptions, path: string): Promise<ExitCode> {
  const { config, dataset } = options;
  const kinds = datasetKinds(config);
  if (dataset !== undefined) requireKind(kinds, dataset, "--dataset");
  const isJson = !options.format && /\.json$/i.test(path);
  const format = options.format ?? (isJson ? "jsonl" : formatOf(path));
  const file = readSource(path, MAX_DATA_FILE_BYTES);
  if (isJson && !file.text.trimStart().startsWith("[")) {
    throw faultAt(path, "is not a list of cases; use `config import` for a preset, or --format jsonl for JSON Lines");
  }
  const read = createImportReader(config, kinds);
  const readStored = createStoredCaseReader(read, kinds);
  const { rows, warnings } = parseRows(file, format, (rowDataset) => readStored(dataset ?? rowDataset));
  const named = new Set(rows.flatMap(({ value }) => value.dataset ?? []));
  if (dataset !== undefined && named.size > 1) {
    throw faultAt(path, `its rows name ${named.size} datasets, which --dataset would merge; leave --dataset out`);
  }
  for (const { value } of rows) value.dataset = dataset ?? value.dataset;
  const edits = importRows(read, kinds, rows);
  const changes = hasDatasets(config) ? edits : edits.map((change) => ({ ...change, before: undefined }));
  for (const warning of warnings) notify(`warning: ${warning}`);
  return saveEdit(options, changes, `Imported ${counted(rows.length, "case")}.`, { cases: rows.length, warnings });
}

function warnOfLongCells(rows: Row[]): void {
  const long = rows.filter(({ content }) => typeof content === "string" && content.length > SPREADSHEET_CELL_CHARS);
  if (long.length === 0) return;
  const fix = "an import keeps the stored text of those, so edit it in JSON Lines";
  notify(`warning: a spreadsheet would cut the text of ${counted(long.length, "article")}; ${fix}`);
}

function save(path: string, text: string): void {
  try {
    writeFileSync(path, text);
  } catch (error) {
    throw faultAt(path, `cannot be written (${messageOf(error)}); choose another path`);
  }
}

function deliver(options: GlobalOptions, path: string | undefined, text: string, cases: number): ExitCode {
  if (path !== undefined) {
    save(path, text);
    print(options, { file: path, cases }, () => `Wrote ${counted(cases, "case")} to ${path}.`);
  } else {
    // A pipe gets the exact text; a terminal must not be driven by it.
    process.stdout.write(process.stdout.isTTY ? printable(text) : text);
  }
  return ExitCode.done;
}

/** From the server, since only it has the cases that were added through the API. */
async function exportYaml(options: ExportOptions, path: string | undefined): Promise<ExitCode> {
  const [name, another] = options.dataset ?? [];
  if (!name || another) throw new BadInputError("--dataset: a YAML file holds one assistant dataset; name one");
  const [{ connect }, { read }] = await Promise.all([import("../connection.ts"), import("../client.ts")]);
  await using connection = await connect(options);
  const query = { only_added: String(options.onlyAdded ?? false) };
  const exported = await read(connection.api.datasets[":name"].yaml.$get({ param: { name }, query }));
  if (path !== undefined || !options.json) return deliver(options, path, exported.yaml, exported.cases);
  print(options, exported, () => "");
  return ExitCode.done;
}

export async function exportCases(options: ExportOptions, file: string | undefined): Promise<ExitCode> {
  if (file !== undefined && (options.out !== undefined || (!options.format && extname(file) === ""))) {
    throw new BadInputError(
      `"${file}" is taken for the file to write; name one .csv or .jsonl, and a dataset with --dataset`,
    );
  }
  const path = file ?? options.out;
  const namesYaml = path === undefined ? options.onlyAdded : /\.ya?ml$/i.test(path);
  if (options.format === "yaml" || (!options.format && namesYaml)) return exportYaml(options, path);
  if (options.onlyAdded) throw new BadInputError("--only-added: added cases are exported as YAML; name a .yaml file");
  const format = options.format ?? (path === undefined ? "csv" : formatOf(path));
  const { catalog, texts, warnings } = await loadConfig(options.config, folderOptions(options));
  const datasets = chooseDatasets(catalog, options.dataset);
  for (const warning of warnings) notify(`warning: ${warning}`);
  noteServerUnused(options);
  const rows = datasets.flatMap((each) => rowsOf(each, texts));
  if (path === undefined && options.json) {
    print(options, { cases: rows }, () => "");
    return ExitCode.done;
  }
  if (format === "csv") warnOfLongCells(rows);
  return deliver(options, path, formatRows(rows, format), rows.length);
}
