import type { ReactNode } from "react";
import type { Check, Rules } from "../../../shared/assistant/check.ts";
import { describeLossyNumber, findLossyNumbers } from "../../../shared/lossless-json.ts";
import { inWords } from "../format.ts";
import { Field } from "../ui/controls.tsx";
import { bindTo, linesOf } from "../ui/form.tsx";
import { Icon } from "../ui/icon.tsx";

/** A check as it is typed. `key` tells the rows apart. */
export type TypedCheck = Record<"key" | "name" | "rule" | "value" | "arguments", string>;

const RULES: Record<keyof Rules, { takes: "text" | "lines" | "number" | "json"; label: string }> = {
  answer_contains: { takes: "lines", label: "All of these, one a line" },
  answer_contains_any: { takes: "lines", label: "Any of these, one a line" },
  answer_lacks: { takes: "lines", label: "None of these, one a line" },
  answer_matches: { takes: "text", label: "RE2 pattern" },
  answer_json_schema: { takes: "json", label: "JSON Schema" },
  tool_called: { takes: "text", label: "Tool" },
  tool_not_called: { takes: "text", label: "Tool" },
  tool_order: { takes: "lines", label: "Tools in order, one a line" },
  source_cited: { takes: "text", label: "Text in a source" },
  max_steps: { takes: "number", label: "Tool calls" },
  max_latency_ms: { takes: "number", label: "Milliseconds" },
  max_cost_usd: { takes: "number", label: "US dollars" },
  target_check: { takes: "text", label: "Name of the target's check" },
};

function takesArguments(rule: string): boolean {
  return rule === "tool_called" || rule === "tool_not_called";
}

export function blankCheck(): TypedCheck {
  return { key: crypto.randomUUID(), name: "", rule: "answer_contains", value: "", arguments: "" };
}

/** Undefined for a field that was left empty. */
export function readJson(typed: string, field: string): unknown {
  if (typed.trim() === "") return undefined;
  let value: unknown;
  try {
    value = JSON.parse(typed);
  } catch (error) {
    throw new Error(`${field} is not JSON: ${(error as Error).message}`);
  }
  // The server would receive the rounded number, and could not detect it.
  const [number] = findLossyNumbers(typed);
  if (number) throw new Error(`${field}: ${describeLossyNumber(number)}`);
  return value;
}

/** The server judges whether the value suits the rule. */
export function toCheck({ name, rule, value, arguments: typedArguments }: TypedCheck): Check {
  const readers = {
    text: String,
    lines: linesOf,
    number: Number,
    json: () => readJson(value, `The schema of ${name}`),
  };
  const fields = takesArguments(rule) && { arguments: readJson(typedArguments, `The arguments field of ${name}`) };
  return { name, [rule]: readers[RULES[rule as keyof Rules].takes](value), ...fields } as Check;
}

interface CheckFieldsProps {
  check: TypedCheck;
  number: number;
  onChange(check: TypedCheck): void;
  onRemove(): void;
}

export function CheckFields({ check, number, onChange, onRemove }: CheckFieldsProps): ReactNode {
  const bind = bindTo(check, onChange);
  const { takes, label } = RULES[check.rule as keyof Rules];
  return (
    <fieldset className="check-fields" aria-label={`Check ${number}`}>
      <div className="fields">
        <Field label="Name">
          <input required {...bind("name")} />
        </Field>
        <Field label="Rule">
          <select {...bind("rule")}>
            {Object.keys(RULES).map((rule) => (
              <option key={rule} value={rule}>
                {inWords(rule)}
              </option>
            ))}
          </select>
        </Field>
        <Field label={label}>
          {takes === "lines" || takes === "json" ? (
            <textarea required rows={check.value.split("\n").length} {...bind("value")} />
          ) : (
            <input required {...(takes === "number" && { type: "number", min: 0, step: "any" })} {...bind("value")} />
          )}
        </Field>
        {takesArguments(check.rule) && (
          <Field label="With arguments, as JSON">
            <input placeholder="any" {...bind("arguments")} />
          </Field>
        )}
      </div>
      <button type="button" className="quiet" aria-label={`Remove check ${number}`} onClick={onRemove}>
        <Icon name="cross" />
      </button>
    </fieldset>
  );
}
