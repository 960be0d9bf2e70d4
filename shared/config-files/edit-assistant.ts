import { isDeepStrictEqual } from "node:util";
import { AssistantCaseEntry, AssistantFile, findCaseFault } from "../datasets/assistant-file.ts";
import type { Placed } from "../datasets/sync.ts";
import { NotFoundError } from "../errors.ts";
import { assistantPath } from "./paths.ts";
import { type FileChange, type FileReader, faultAt, parseAt } from "./source.ts";
import { editYaml, type Fields } from "./yaml-edit.ts";
import { parseYaml } from "./yaml-file.ts";

/** A case as it is read, defaults and all, and as the file has it. */
interface WrittenCase {
  entry: AssistantCaseEntry;
  written: Fields;
}

function editCases(
  read: FileReader,
  dataset: string,
  edit: (cases: Map<string, WrittenCase>, hasJudge: boolean) => void,
): FileChange {
  const path = assistantPath(dataset);
  const file = read(path);
  if (!file) throw new NotFoundError(`no dataset "${dataset}"; create ${path} with its target first`);
  const { value } = parseYaml(file, AssistantFile, { hasFreeText: true });
  const entries = value.cases ?? [];
  const fault = findCaseFault(entries, true);
  if (fault) throw faultAt(file.path, fault.message);
  const after = editYaml(file, (fields) => {
    const written = (fields.cases ?? []) as Fields[];
    const cases = new Map(entries.map((entry, index) => [entry.id, { entry, written: written[index] ?? {} }]));
    edit(cases, value.judge !== undefined);
    return { ...fields, cases: [...cases.values()].map((each) => each.written) };
  });
  return { path, before: file.text, after };
}

/** Adds cases, and updates the given fields of those whose id is already there. */
export function putAssistantCases(read: FileReader, dataset: string, rows: Placed<Fields>[]): FileChange {
  return editCases(read, dataset, (cases, hasJudge) => {
    for (const { value, place } of rows) {
      const existing = cases.get(String(value.id).trim());
      const entry = parseAt(AssistantCaseEntry, { ...existing?.entry, ...value }, place);
      const fault = findCaseFault([entry], hasJudge);
      if (fault) throw faultAt(place, fault.message);
      const known: Fields = existing?.entry ?? { checks: [] };
      const changed = Object.entries(value).filter(([key]) => !isDeepStrictEqual((entry as Fields)[key], known[key]));
      cases.set(entry.id, { entry, written: { ...existing?.written, ...Object.fromEntries(changed) } });
    }
  });
}

export function removeAssistantCases(read: FileReader, dataset: string, ids: string[]): FileChange {
  return editCases(read, dataset, (cases) => {
    for (const id of new Set(ids)) {
      if (!cases.delete(id)) throw new NotFoundError(`${dataset} has no case "${id}"; see ${assistantPath(dataset)}`);
    }
  });
}
