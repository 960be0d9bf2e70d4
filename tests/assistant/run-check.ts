import { CheckList } from "../../shared/assistant/check-list.ts";
import { scoreAnswer } from "../../shared/assistant/score.ts";

/** The result of one check on an output that has only the given fields. */
export function runCheck(rule: object, fields: object) {
  const observed = { answer: "", tool_calls: [], sources: [], checks: [], spend: null, ...fields };
  const { checks } = scoreAnswer({ checks: CheckList.parse([{ name: "subject", ...rule }]) }, observed, false);
  return checks.find(({ name }) => name === "subject");
}
