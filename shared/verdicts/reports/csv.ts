import { stringify } from "csv-stringify/sync";
import type { CaseVerdict, Report } from "../verdict.ts";

const COLUMNS: (keyof CaseVerdict)[] = [
  "dataset",
  "case_id",
  "outcome",
  "confirmed",
  "newly_flaky",
  "missing_evidence",
  "baseline_score",
  "candidate_score",
  "evidence",
  "lost",
  "gained",
  "new_extras",
  "dropped_extras",
  "notes",
];

/** One row a case. A list is a JSON array, since an item may hold any separator. */
export function csvReport({ verdict }: Report): string {
  return stringify(verdict.cases, {
    header: true,
    columns: COLUMNS,
    escape_formulas: true,
    quoted_match: /[\r\n;]/,
    cast: { boolean: String },
  });
}
