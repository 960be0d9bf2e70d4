import { z } from "zod";
import { messageOf } from "../errors.ts";
import { Check } from "./check.ts";
import { compilePattern, compileSchema } from "./matchers.ts";

function findFault({ answer_matches, answer_json_schema }: Check): { field: keyof Check; message: string } | null {
  try {
    if (answer_matches) compilePattern(answer_matches);
    if (answer_json_schema) compileSchema(answer_json_schema);
    return null;
  } catch (error) {
    // Ajv says that an unknown format is "ignored", although it refuses the schema.
    const cause = messageOf(error).replace(" ignored in schema", " in schema");
    return answer_matches
      ? { field: "answer_matches", message: `${cause}; write an RE2 pattern (no lookaround or backreferences)` }
      : { field: "answer_json_schema", message: `${cause}; write a valid JSON Schema` };
  }
}

/** A case's checks as people write them. Verdicts follow a check by its name, so names differ. */
export const CheckList = z.array(Check).superRefine((checks, context) => {
  const names = new Set<string>();
  for (const [index, check] of checks.entries()) {
    const fault = names.has(check.name)
      ? { field: "name", message: `two checks are named "${check.name}"; give each its own name` }
      : findFault(check);
    if (fault) context.addIssue({ code: "custom", path: [index, fault.field], message: fault.message });
    names.add(check.name);
  }
});
