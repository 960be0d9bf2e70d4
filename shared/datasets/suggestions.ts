import { BadInputError, NotFoundError } from "../errors.ts";
import type { Finding, Suggestion } from "../extraction/finding.ts";
import type { ExtractionCase, ExtractionDataset } from "./dataset.ts";
import type { ArticleRecord } from "./records.ts";
import type { Placed } from "./sync.ts";

function editItems(items: string[], suggestion: Suggestion): string[] {
  if (suggestion.action === "set_count") return items;
  if (suggestion.action === "add_label") return [...items, suggestion.label];
  const index = items.lastIndexOf(suggestion.label);
  if (index === -1) return items;
  return suggestion.action === "remove_label" ? items.toSpliced(index, 1) : items.with(index, suggestion.replacement);
}

/** The result is the same in any order. A count that the edited labels already agree with does not move. */
function applySuggestions(labelled: ExtractionCase, suggestions: Suggestion[]): ArticleRecord {
  const before = labelled.expected_items ?? [];
  const items = suggestions.reduce(editItems, before);
  const recount = suggestions.find((suggestion) => suggestion.action === "set_count");
  const count = recount?.count ?? labelled.expected_count;
  const expected_count = !recount && count === items.length ? count : Math.max(0, count + items.length - before.length);
  return { url: labelled.id, expected_count, ...(items !== before && { expected_items: items }) };
}

export function findSuggestions(findings: Finding[], ids: string[]): Finding[] {
  const byId = new Map(findings.map((finding) => [finding.id, finding]));
  return [...new Set(ids)].map((id) => {
    const finding = byId.get(id);
    if (!finding) throw new NotFoundError(`no finding has the id "${id}"; run dataset check for the current ids`);
    if (!finding.suggestion) throw new BadInputError(`finding ${id} suggests no edit; mend its case by hand`);
    return finding;
  });
}

/** The edits that accepting these findings makes, by dataset. */
export function suggestedRecords(
  datasets: ExtractionDataset[],
  accepted: Finding[],
): Map<string, Placed<ArticleRecord>[]> {
  const byDataset = Map.groupBy(accepted, (finding) => finding.dataset);
  const edited = datasets.filter(({ name }) => byDataset.has(name));
  return new Map(
    edited.map(({ name, cases }) => {
      const byCase = Map.groupBy(byDataset.get(name) ?? [], (finding) => finding.case_id);
      const records = cases.flatMap((each) => {
        const suggestions = (byCase.get(each.id) ?? []).flatMap(({ suggestion }) => suggestion ?? []);
        return suggestions.length > 0 ? { value: applySuggestions(each, suggestions), place: name } : [];
      });
      return [name, records];
    }),
  );
}
