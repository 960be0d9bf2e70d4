import type { Spend } from "../scoring/result.ts";
import {
  createForbiddenPhraseFinder,
  createPhraseFinder,
  createRequiredPhraseFinder,
  type PhraseMatch,
} from "../text/phrase-search.ts";
import { isPatternFound } from "./answer-pattern.ts";
import type { Check, Rules } from "./check.ts";
import { clip, oneLine, textOf } from "./excerpt.ts";
import { isJsonSuperset } from "./json-comparison.ts";
import { compileSchema } from "./matchers.ts";
import type { AssistantOutput } from "./output.ts";

export interface Observed extends AssistantOutput {
  spend: Spend | null;
}

/** Gives null when the check passes, and otherwise a hint that holds the evidence. */
type Rule<Wanted> = (wanted: Wanted, observed: Observed, check: Check) => string | null;

const SNIPPET_CHARS = 200;
const LEAD_CHARS = 60;
const MAX_LISTED = 12;

function snippet(text: string): string {
  return `"${clip(oneLine(text), SNIPPET_CHARS)}"`;
}

/** A short answer is quoted as written. In a long one, only the normalised text has a known offset. */
function quoteMatch(answer: string, { text, index }: PhraseMatch): string {
  if (answer.length <= SNIPPET_CHARS) return snippet(answer);
  const start = Math.max(0, index - LEAD_CHARS);
  return snippet(`${start > 0 ? "…" : ""}${text.slice(start).toWellFormed()}`);
}

function listed(values: readonly string[]): string {
  const more = values.length > MAX_LISTED ? ` and ${values.length - MAX_LISTED} more` : "";
  const shown = values.slice(0, MAX_LISTED).map((value) => clip(value, SNIPPET_CHARS));
  return values.length > 0 ? shown.join(", ") + more : "none";
}

function toolsCalled({ tool_calls }: Observed): string {
  return `Tools called: ${listed(tool_calls.map(({ name }) => name))}`;
}

function argumentsOfCalls({ tool_calls }: Observed, tool: string, wanted?: Check["arguments"]): string[] {
  return tool_calls
    .filter((call) => call.name === tool && (!wanted || isJsonSuperset(call.arguments ?? {}, wanted)))
    .map((call) => textOf(call.arguments ?? {}));
}

/** Only a fence around the whole answer is taken off. */
function withoutFence(answer: string): string {
  const text = answer.trim();
  return text.startsWith("```") && text.endsWith("```") ? text.slice(3, -3).replace(/^json/i, "") : text;
}

export const RULES: { [Name in keyof Rules]: Rule<Rules[Name]> } = {
  answer_contains(wanted, { answer }) {
    const findPhrase = createRequiredPhraseFinder(answer);
    const missing = [wanted].flat().filter((phrase) => !findPhrase(phrase));
    return missing.length === 0 ? null : `The answer lacks ${listed(missing.map(snippet))}. Answer: ${snippet(answer)}`;
  },

  answer_contains_any(wanted, { answer }) {
    if (wanted.some(createRequiredPhraseFinder(answer))) return null;
    return `The answer has none of ${listed(wanted.map(snippet))}. Answer: ${snippet(answer)}`;
  },

  answer_lacks(unwanted, { answer }) {
    const findPhrase = createForbiddenPhraseFinder(answer);
    for (const phrase of [unwanted].flat()) {
      const match = findPhrase(phrase);
      if (match) return `The answer holds ${snippet(phrase)}: ${quoteMatch(answer, match)}`;
    }
    return null;
  },

  answer_matches(pattern, { answer }) {
    if (isPatternFound(pattern, answer)) return null;
    return `Nothing matches /${clip(pattern, SNIPPET_CHARS)}/. Answer: ${snippet(answer)}`;
  },

  answer_json_schema(schema, { answer }) {
    const miss = compileSchema(schema)(withoutFence(answer));
    if (miss === null) return null;
    return `The answer does not fit the schema: ${clip(miss, SNIPPET_CHARS)}. Answer: ${snippet(answer)}`;
  },

  tool_called(tool, observed, check) {
    if (argumentsOfCalls(observed, tool, check.arguments).length > 0) return null;
    const given = argumentsOfCalls(observed, tool);
    if (given.length === 0) return `${tool} was not called. ${toolsCalled(observed)}`;
    return `${tool} was not called with ${listed([textOf(check.arguments)])}, but with ${listed(given)}`;
  },

  tool_not_called(tool, observed, check) {
    const given = argumentsOfCalls(observed, tool, check.arguments);
    return given.length === 0 ? null : `${tool} was called with ${listed(given)}`;
  },

  tool_order(order, observed) {
    let nextIndex = 0;
    let earlyCall: string | undefined;
    for (const { name } of observed.tool_calls) {
      if (name === order[nextIndex]) nextIndex++;
      // A tool that has had a turn may be repeated, even if the list names it again later.
      else if (order.indexOf(name) > nextIndex) earlyCall ??= `${name} was called before ${order[nextIndex]}`;
    }
    const after = nextIndex > 0 ? ` after ${order[nextIndex - 1]}` : "";
    const fault = nextIndex < order.length ? `${order[nextIndex]} was not called${after}` : earlyCall;
    return fault === undefined ? null : `${fault}. ${toolsCalled(observed)}`;
  },

  source_cited(wanted, { sources }) {
    if (sources.some((source) => createPhraseFinder(source)(wanted))) return null;
    return `No source holds ${snippet(wanted)}. Sources: ${listed(sources)}`;
  },

  max_steps(budget, observed) {
    const steps = observed.tool_calls.length;
    return steps <= budget ? null : `${steps} steps, over the budget of ${budget}. ${toolsCalled(observed)}`;
  },

  max_latency_ms(budget, { spend }) {
    const latency = spend?.latency_ms ?? null;
    if (latency === null) return `The latency is unknown, as for a batched call, so ${budget} ms cannot be confirmed`;
    return latency <= budget ? null : `Took ${latency} ms, over the budget of ${budget} ms`;
  },

  max_cost_usd(budget, { spend }) {
    const cost = spend?.list_cost_usd ?? null;
    if (cost === null) return "The cost is unknown; return usage.cost_usd, or tokens and a model that has a price";
    // Twelve digits drop the noise of adding binary fractions.
    const rounded = Number(cost.toPrecision(12));
    return rounded <= budget ? null : `Cost $${rounded}, over the budget of $${budget}`;
  },

  target_check(name, { checks }) {
    const returned = checks.filter((check) => check.name === name);
    if (returned.length === 0) {
      return `The target returned no check "${name}". It returned: ${listed(checks.map((check) => check.name))}`;
    }
    const failed = returned.find(({ passed }) => !passed);
    return failed ? (failed.hint ?? "") : null;
  },
};
