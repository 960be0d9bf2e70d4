import type { Agents } from "../config/agent.ts";
import { agentNameOf, type Dataset } from "../datasets/dataset.ts";
import type { Bundle } from "./bundle.ts";
import { type Evidence, lastTargetAttempt } from "./load.ts";

function usesSnippets(agents: Agents, section: string): boolean {
  return Object.values(agents).some(({ layout }) => layout?.attention?.section === section);
}

function flatModels(agents: Agents): Record<string, string | number> {
  const entries = Object.entries(agents).flatMap(([name, { provider, model, parameters }]) =>
    Object.entries({ provider, model, ...parameters }).map(([field, value]) => [`${name}_${field}`, value]),
  );
  return Object.fromEntries(entries);
}

/** Only the agent that ran: the others had no part in the result. */
export function configSnapshotOf({ config, dataset, run }: Evidence): Bundle["config_snapshot"] {
  const ran = Object.entries(config.agents).filter(([name]) => name === agentNameOf(dataset));
  const agent = ran[0]?.[1];
  return {
    config_version: config.version,
    config_sha256: config.hash,
    initiated_by: run.initiated_by,
    cmdline_attention_preprocessor_enabled: usesSnippets(config.agents, "cmdline_attention_snippets_section"),
    proc_tree_attention_preprocessor_enabled: usesSnippets(config.agents, "proc_tree_attention_snippets_section"),
    agent_models: flatModels(Object.fromEntries(ran)),
    agent_prompts: Object.fromEntries(ran.map(([name, { prompt }]) => [name, prompt])),
    agent: agent
      ? { provider: agent.provider, model: agent.model, parameters: agent.parameters, layout: agent.layout }
      : null,
    http_target: agent ? null : (config.http_target ?? null),
  };
}

export function datasetSnapshotOf({ dataset, execution, attempts }: Evidence): Dataset {
  const isThisCase = ({ id }: { id: string }): boolean => id === execution.case_id;
  if (dataset.kind === "extraction")
    return { ...dataset, cases: dataset.cases.filter(isThisCase), missing_fixtures: [] };
  // A configured address may hold a key. The one that a call recorded has been scrubbed.
  const url = lastTargetAttempt(attempts)?.exchange.request.url ?? "(never called)";
  const target = dataset.target.type === "http" ? { ...dataset.target, url } : dataset.target;
  return { ...dataset, target, cases: dataset.cases.filter(isThisCase) };
}
