import { isDeepStrictEqual } from "node:util";
import type { Agent, Agents } from "../config/agent.ts";
import { parseInput } from "../errors.ts";
import { Extractor } from "../extraction/extractor.ts";
import { contentHash } from "../hash.ts";
import type { ModelSettings } from "../models/settings.ts";
import { PACKAGE_CONFIG } from "./folder.ts";
import { loadExtractors, loadModelSettings } from "./load.ts";
import { chooseModel, loadAgents, readAgentEntries } from "./load-agents.ts";
import { formatPrompt } from "./prompt-file.ts";
import { type FileChange, faultAt } from "./source.ts";
import { folderReader, writeChanges } from "./write.ts";
import { editYaml, type Fields } from "./yaml-edit.ts";

function isSame(a: unknown, b: unknown): boolean {
  return contentHash([a]) === contentHash([b]);
}

function changeYaml(directory: string, path: string, change: (value: Fields) => Fields, blank = ""): FileChange[] {
  const file = folderReader(directory)(path);
  const after = editYaml(file ?? { path, text: blank }, change);
  return !file && after === blank ? [] : [{ path, before: file?.text, after }];
}

/** An extractor's file is copied from the package when its layout must differ. Attention is switched off elsewhere. */
function layoutChanges(directory: string, agents: Agents): FileChange[] {
  const { extractors, layouts } = loadExtractors(directory);
  return Object.entries(agents).flatMap(([name, agent]) => {
    const current = layouts.get(name);
    const layout = { ...agent.layout, attention: agent.layout?.attention ?? current?.attention };
    if (isSame(layout, current ?? {})) return [];
    if (!current) throw faultAt(directory, `no extractor uses ${name}; add its file to extractors/, then try again`);
    const paths = [...extractors].filter(([, each]) => each.agent === name).map(([key]) => `extractors/${key}.yaml`);
    return paths.flatMap((path) =>
      changeYaml(directory, path, (value) => ({ ...value, layout }), folderReader(PACKAGE_CONFIG)(path)?.text),
    );
  });
}

function entryOf({ provider, model, parameters, layout }: Agent, extractorHasAttention: boolean): Fields {
  return {
    provider,
    model,
    parameters: Object.keys(parameters).length > 0 ? parameters : undefined,
    attention: extractorHasAttention && !layout?.attention ? false : undefined,
  };
}

/** Writes only what differs, so that the rest still follows the package. Agents that are not given stay as they are. */
export async function writeAgents(directory: string, agents: Agents): Promise<string[]> {
  const { providers } = loadModelSettings(directory);
  const { layouts } = loadExtractors(directory);
  const current = loadAgents(directory, providers, layouts);
  for (const [name, agent] of Object.entries(agents)) {
    parseInput(Extractor.shape.agent, name, `agent "${name}"`);
    chooseModel({ value: agent, place: `agent ${name}` }, providers);
  }
  const prompts = Object.entries(agents)
    .filter(([name, { prompt }]) => !isSame(prompt, current[name]?.prompt))
    .map(([name, { prompt }]): FileChange => {
      const path = `prompts/${name}.md`;
      const file = folderReader(directory)(path);
      return { path, before: file?.text, after: formatPrompt(prompt, file) };
    });

  // An entry cannot unset a default parameter, so the defaults then move down to the agents that keep them.
  const inherited = Object.keys(readAgentEntries(directory).defaults.value.parameters ?? {});
  const dropsDefault = Object.values(agents).some(({ parameters }) => inherited.some((key) => !(key in parameters)));
  const entries = Object.entries({ ...current, ...agents }).flatMap(([name, agent]) => {
    const hasAttention = layouts.get(name)?.attention !== undefined;
    const [entry, existing] = [agent, current[name]].map((each) => each && entryOf(each, hasAttention));
    return dropsDefault || !isSame(entry, existing) ? [[name, entry] as const] : [];
  });
  const settings = changeYaml(directory, "agents.yaml", (value) => ({
    ...value,
    ...(dropsDefault && { defaults: { ...(value.defaults as Fields), parameters: undefined } }),
    ...(entries.length > 0 && { agents: { ...(value.agents as Fields), ...Object.fromEntries(entries) } }),
  }));
  return writeChanges(directory, [...prompts, ...settings, ...layoutChanges(directory, agents)]);
}

/** A price that the package has and `prices` lacks still comes from the package. */
export async function writePrices(directory: string, prices: ModelSettings["prices"]): Promise<string[]> {
  const current = loadModelSettings(directory).prices;
  const changed = Object.entries(prices).filter(([key, price]) => !isDeepStrictEqual(price, current[key]));
  const changes = changeYaml(directory, "prices.yaml", (own) =>
    Object.fromEntries([...Object.entries(own).filter(([key]) => Object.hasOwn(prices, key)), ...changed]),
  );
  return writeChanges(directory, changes);
}
