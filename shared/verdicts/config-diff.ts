import { formatPatch, OMIT_HEADERS, structuredPatch } from "diff";
import type { ConfigContent } from "../config/agent.ts";
import { ADDRESS_FIELDS } from "../config/agent.ts";
import type { ConfigChange } from "./verdict.ts";

/** A diff takes time with the square of its edits, and nobody reads one this long. */
const MAX_EDITED_LINES = 2000;

/** Leaves by their dotted path. A list is one leaf. */
function leavesOf(value: unknown, path: string): [string, string][] {
  if (value === undefined) return [];
  if (typeof value === "string") return [[path, value]];
  if (value === null || typeof value !== "object" || Array.isArray(value)) return [[path, JSON.stringify(value)]];
  return Object.entries(value).flatMap(([key, child]) => leavesOf(child, path ? `${path}.${key}` : key));
}

function settingsOf(config: ConfigContent, agent: string | null): Map<string, string> {
  return new Map(leavesOf(agent === null ? config.http_target : config.agents[agent], ""));
}

function diffPrompt(baseline: string | null, candidate: string | null): string {
  const asLines = (text: string | null): string => (text === null ? "" : `${text}\n`);
  const options = { context: 2, maxEditLength: MAX_EDITED_LINES };
  const patch = structuredPatch("", "", asLines(baseline), asLines(candidate), undefined, undefined, options);
  return patch ? formatPatch(patch, OMIT_HEADERS).trimEnd() : `More than ${MAX_EDITED_LINES} lines changed.`;
}

/** What changed for one agent, or with null for the HTTP target. */
export function diffConfigs(baseline: ConfigContent, candidate: ConfigContent, agent: string | null): ConfigChange[] {
  const [before, after] = [settingsOf(baseline, agent), settingsOf(candidate, agent)];
  return [...new Set([...before.keys(), ...after.keys()])].sort().flatMap((field): ConfigChange[] => {
    const [was, now] = [before.get(field) ?? null, after.get(field) ?? null];
    if (was === now) return [];
    return field.startsWith("prompt")
      ? [{ agent, field, baseline: null, candidate: null, diff: diffPrompt(was, now) }]
      : [{ agent, field, baseline: was, candidate: now, diff: null }];
  });
}

/** The agent that answered on one side, which need not be today's `agent`. Null for an HTTP target. */
export function findSideAgent({ agents, http_target }: ConfigContent, agent: string | null): string | null {
  if (agent !== null && Object.hasOwn(agents, agent)) return agent;
  return http_target ? null : (Object.keys(agents)[0] ?? null);
}

/** What changed between the two sides of one dataset, whose target is now `agent`. */
export function diffSides(baseline: ConfigContent, candidate: ConfigContent, agent: string | null): ConfigChange[] {
  const [before, after] = [findSideAgent(baseline, agent), findSideAgent(candidate, agent)];
  if (before === after) {
    // A baseline of format 1 has no address, which is unknown and not a change.
    const isComparable = ({ field }: ConfigChange): boolean =>
      after !== null || baseline.http_target?.url !== undefined || !ADDRESS_FIELDS.some((name) => name === field);
    return diffConfigs(baseline, candidate, after).filter(isComparable);
  }
  const switched = {
    agent: after,
    field: "target",
    baseline: before ?? "HTTP",
    candidate: after ?? "HTTP",
    diff: null,
  };
  const previous = before === null ? undefined : baseline.agents[before];
  if (!previous || after === null) return [switched];
  return [switched, ...diffConfigs({ agents: { [after]: previous } }, candidate, after)];
}
