import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { Agent, type Agents } from "../config/agent.ts";
import type { ModelSettings, Price } from "../models/settings.ts";
import { loadExtractors, loadModelSettings } from "./load.ts";
import { loadAgents } from "./load-agents.ts";
import type { Fields } from "./yaml-edit.ts";

interface ServerSettings {
  /** As they were last pushed: the base of the merge. */
  pushedAgents: Agents;
  activeAgents: Agents;
  /** `config_price` is the price that was last pushed. */
  editedPrices: { key: string; price: Price | null; config_price: Price | null }[];
}

interface FieldLocation {
  path: string;
  field: string;
}

interface MergeReport {
  /** Changed on both sides, to different values. The merged settings hold the server's. */
  conflicts: FieldLocation[];
  /** Changed only in the config directory, and kept. */
  localEdits: FieldLocation[];
}

interface MergedSettings extends MergeReport {
  /** Only those that the merge changes. */
  agents: Agents;
  prices: ModelSettings["prices"];
}

type Sides<Value> = Record<"base" | "local" | "server", Value>;

function mergeValue<Value>({ base, local, server }: Sides<Value>, location: FieldLocation, report: MergeReport): Value {
  if (isDeepStrictEqual(local, server) || isDeepStrictEqual(local, base)) return server;
  const isServerUnchanged = isDeepStrictEqual(server, base);
  (isServerUnchanged ? report.localEdits : report.conflicts).push(location);
  return isServerUnchanged ? local : server;
}

function mergeAgent(
  name: string,
  agents: Sides<Agent | undefined>,
  paths: Record<"prompt" | "settings" | "extractor", string>,
  report: MergeReport,
): Agent | undefined {
  const { base, local, server } = agents;
  if (!local || !server) return mergeValue(agents, { path: paths.prompt, field: name }, report);

  function mergeFields(select: (agent: Agent) => Fields | undefined, getPath: (key: string) => string): Fields {
    const [baseFields, localFields, serverFields] = [base, local, server].map((agent) => agent && select(agent));
    const entries = Object.keys({ ...localFields, ...serverFields }).map((key) => {
      const values = { base: baseFields?.[key], local: localFields?.[key], server: serverFields?.[key] };
      return [key, mergeValue(values, { path: getPath(key), field: `${name}.${key}` }, report)];
    });
    return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
  }
  // A model's name means nothing to another provider, so the two merge as one field.
  const choice = mergeFields(
    ({ provider, model }) => ({ model: { provider, model } }),
    () => paths.settings,
  );
  const parameters = mergeFields(
    (agent) => agent.parameters,
    () => paths.settings,
  );
  const prompt = mergeFields(
    (agent) => agent.prompt,
    () => paths.prompt,
  );
  const layout = mergeFields(
    (agent) => agent.layout,
    (key) => (key === "attention" && !local.layout?.attention ? paths.settings : paths.extractor),
  );
  const hasLayout = Object.keys(layout).length > 0;
  return Agent.parse({ ...(choice.model as Fields), parameters, prompt, ...(hasLayout && { layout }) });
}

/** A three-way merge of the server's agents and prices with those in `directory`, field by field. Writes nothing. */
export function mergeSettings(directory: string, server: ServerSettings): MergedSettings {
  const { providers, prices } = loadModelSettings(directory);
  const { extractors, layouts } = loadExtractors(directory);
  const localAgents = loadAgents(directory, providers, layouts);
  const merged: MergedSettings = { agents: {}, prices, conflicts: [], localEdits: [] };

  for (const name of Object.keys({ ...localAgents, ...server.activeAgents })) {
    const extractorName = [...extractors].find(([, { agent }]) => agent === name)?.[0] ?? name;
    const paths = {
      prompt: join(directory, "prompts", `${name}.md`),
      settings: join(directory, "agents.yaml"),
      extractor: join(directory, "extractors", `${extractorName}.yaml`),
    };
    const local = localAgents[name];
    // An agent that the active version lacks is never deleted.
    const base = server.pushedAgents[name];
    const agent = mergeAgent(name, { base, local, server: server.activeAgents[name] ?? base }, paths, merged);
    if (agent && !isDeepStrictEqual(agent, local)) merged.agents[name] = agent;
  }
  for (const { key, price, config_price } of server.editedPrices) {
    const sides = { base: config_price, local: prices[key] ?? null, server: price };
    const mergedPrice = mergeValue(sides, { path: join(directory, "prices.yaml"), field: key }, merged);
    if (mergedPrice) prices[key] = mergedPrice;
  }
  return merged;
}
