import { BadInputError } from "../../errors.ts";
import { findCommandLines } from "./cmdline.ts";
import { FIRM, type Finding, LOOSE } from "./finding.ts";
import { findHuntQueries } from "./hunt-queries.ts";
import { BUILTIN_EXTRACTORS, type BuiltinExtractor, type BuiltinModel } from "./kinds.ts";
import { findNetworkIndicators } from "./network-indicators.ts";
import { findProcessLineage } from "./process-lineage.ts";
import { findRegistryArtifacts } from "./registry-artifacts.ts";
import { findScheduledTasks } from "./scheduled-tasks.ts";
import { restOfLine } from "./text.ts";
import { findWindowsServices } from "./windows-services.ts";

const RULES: Record<BuiltinExtractor, { outputKey: string; find: (article: string) => Iterable<Finding> }> = {
  cmdline: { outputKey: "cmdline_items", find: findCommandLines },
  process_lineage: { outputKey: "process_lineage", find: findProcessLineage },
  hunt_queries: { outputKey: "queries", find: findHuntQueries },
  registry_artifacts: { outputKey: "registry_artifacts", find: findRegistryArtifacts },
  windows_services: { outputKey: "windows_services", find: findWindowsServices },
  scheduled_tasks: { outputKey: "scheduled_tasks", find: findScheduledTasks },
  network_indicators: { outputKey: "network_indicators", find: findNetworkIndicators },
};
const LEAST_CONFIDENCE: Record<BuiltinModel, number> = { strict: FIRM, broad: LOOSE };
const EVIDENCE_LENGTH = 160;
const HALF_CHARACTER = /\p{Surrogate}$/u;

/** The reply that a model would give for `extractor`, worked out from the article by rules. */
export function extractWithRules(extractor: string, model: BuiltinModel, article: string): object {
  const kind = BUILTIN_EXTRACTORS.find((name) => name === extractor);
  if (!kind) {
    throw new BadInputError(
      `The builtin provider has no rules for "${extractor}". Choose another provider, or one of: ${BUILTIN_EXTRACTORS.join(", ")}.`,
    );
  }
  const { outputKey, find } = RULES[kind];
  const findings = [...find(article)].filter(({ confidence }) => confidence >= LEAST_CONFIDENCE[model]);
  const items = distinct(findings).map((finding) => toItem(article, finding));
  return { [outputKey]: items, count: items.length };
}

/** The first of the most confident mentions of each item, in the article's order. */
function distinct(findings: Finding[]): Finding[] {
  const best = new Map<string, Finding>();
  for (const finding of findings.toSorted((a, b) => b.confidence - a.confidence || a.start - b.start)) {
    best.getOrInsert(finding.identity, finding);
  }
  return [...best.values()].sort((a, b) => a.start - b.start);
}

function toItem(article: string, { fields, start, reason, confidence }: Finding): object {
  return {
    ...fields,
    source_evidence: restOfLine(article, start, EVIDENCE_LENGTH).replace(HALF_CHARACTER, "").trim(),
    extraction_justification: reason,
    confidence_score: confidence,
  };
}
