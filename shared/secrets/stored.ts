import { Exchange } from "../models/exchange.ts";
import { REDACTED, redactUrl } from "./detect.ts";
import type { Scrubber } from "./scrubber.ts";

type Fields = Record<string, unknown>;
type ObjectScrubber = (value: unknown, scrubber: Scrubber) => unknown;

/** The fields that can quote a reply. Ids, hashes, prompts and case input must stay as they are, to match and to run. */
const EVIDENCE_FIELDS = new Set([
  ...["output", "scores", "failure", "unattributed_failure", "skip_reason", "warnings"],
  ...["halt", "retrying", "report", "fault", "notes", "details"],
]);

function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null;
}

function mapFields(value: unknown, map: (field: unknown, name: string) => unknown): unknown {
  if (!isFields(value)) return value;
  if (Array.isArray(value)) return value.map((entry) => map(entry, ""));
  return Object.fromEntries(Object.entries(value).map(([name, field]) => [name, map(field, name)]));
}

function scrubFields(value: unknown, scrubber: Scrubber): unknown {
  return mapFields(value, (field, name) =>
    EVIDENCE_FIELDS.has(name) ? scrubber.scrubJson(field) : scrubFields(field, scrubber),
  );
}

/** Nearly every object is clean, and one pass over its JSON shows that. */
function scrubEvidence(value: unknown, scrubber: Scrubber): unknown {
  return scrubber.scrubJson(value) === value ? value : scrubFields(value, scrubber);
}

/** A target's request is the case's own text, and a bundle verifies that. A judge's request quotes the answer. */
function scrubAttempt(attempt: unknown, scrubber: Scrubber): unknown {
  if (!isFields(attempt)) return attempt;
  const { request, response, reply, failure, ...rest } = Exchange.parse(attempt.exchange);
  const body = attempt.role === "judge" ? scrubber.scrub(request.body) : request.body;
  const exchange = {
    ...rest,
    request: { ...request, url: redactUrl(scrubber.scrub(request.url)), body },
    response: response && {
      ...response,
      headers: scrubber.scrubJson(response.headers),
      body: scrubber.scrub(response.body),
    },
    reply: reply && { ...reply, text: scrubber.scrub(reply.text) },
    failure: scrubber.scrubJson(failure),
  };
  return { ...attempt, exchange };
}

/** Answers are scrubbed before they are checked, so a check that quotes a secret must be scrubbed alike to match. */
function scrubChecks(dataset: unknown, scrubber: Scrubber): unknown {
  if (!isFields(dataset) || dataset.kind !== "assistant" || scrubber.scrubJson(dataset.cases) === dataset.cases) {
    return dataset;
  }
  const scrubRule = (rule: unknown, name: string) => {
    const scrubbed = scrubber.scrubJson(rule);
    const isChangedPattern = name === "answer_matches" && scrubbed !== rule;
    return isChangedPattern ? String(scrubbed).replaceAll(REDACTED, "\\[redacted\\]") : scrubbed;
  };
  const scrubCase = (entry: unknown) =>
    mapFields(entry, (field, name) =>
      name === "checks" ? mapFields(field, (check) => mapFields(check, scrubRule)) : field,
    );
  return { ...dataset, cases: mapFields(dataset.cases, scrubCase) };
}

const SCRUBBERS_BY_PREFIX = new Map<string, ObjectScrubber>([
  ["attempts", scrubAttempt],
  ["baselines", scrubEvidence],
  ["datasets", scrubChecks],
  ["diagnoses", (value, scrubber) => scrubber.scrubJson(value)],
  ["executions", scrubEvidence],
  ["gates", scrubEvidence],
  ["summaries", scrubEvidence],
]);

/**
 * How to scrub the stored object at `key`; undefined when it quotes no reply. An earlier release stored secrets, and a
 * value can be configured as a secret after it was stored.
 */
export function findObjectScrubber(key: string): ObjectScrubber | undefined {
  return SCRUBBERS_BY_PREFIX.get(key.split("/", 1).join());
}

/** Whether a table item can quote a reply. An execution's `body` is JSON text. */
export function hasEvidence(item: Fields): boolean {
  return Object.entries(item).some(([name, field]) => field && (name === "body" || EVIDENCE_FIELDS.has(name)));
}

export function scrubItem<Item extends Fields>(item: Item, scrubber: Scrubber): Item {
  const { body } = item;
  if (typeof body !== "string") return scrubEvidence(item, scrubber) as Item;
  return scrubber.scrub(body) === body
    ? item
    : { ...item, body: JSON.stringify(scrubFields(JSON.parse(body), scrubber)) };
}
