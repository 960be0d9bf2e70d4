import { z } from "zod";
import { unique } from "../collections.ts";
import { Agents, type ConfigContent, ConfigVersion } from "../config/agent.ts";
import { AgentEdit, editAgents } from "../config/agent-edit.ts";
import { requireProvider } from "../config/overrides.ts";
import { ConflictError } from "../errors.ts";
import { recordAudit } from "../store/audit.ts";
import { editCatalog, getCatalog, getModelSettings, type PublishedCatalog } from "../store/catalog.ts";
import type { Store } from "../store/store.ts";
import { findVersionNumber, getVersion, listVersions, saveVersion } from "../store/versions.ts";
import { ConfigChange } from "../verdicts/verdict.ts";
import { editedPrices, PriceRow } from "./prices.ts";

export const VersionSummary = ConfigVersion.pick({ version: true, hash: true, created_at: true }).extend({
  active: z.boolean(),
  from_config: z.boolean().describe("True for the version that the config folder defines now."),
  models: z.array(z.string()).describe("Each provider/model that its agents use."),
  revision: z.string().nullable().describe("Of the HTTP target, for a version that a run of one made."),
});
export type VersionSummary = z.infer<typeof VersionSummary>;

export const VersionView = VersionSummary.extend(ConfigVersion.shape);
export type VersionView = z.infer<typeof VersionView>;

export const NewVersion = z.strictObject({
  base_version: z.int().positive().optional().describe("The version to start from. By default, the active one."),
  agents: Agents.optional().describe("Whole agents, in place of the base's of the same name."),
  edits: z.record(z.string(), AgentEdit).optional().describe("By agent."),
});
export type NewVersion = z.infer<typeof NewVersion>;

export const Drift = z.object({
  drifted: z.boolean(),
  active_version: z.int(),
  source_version: z.int().describe("The version that the config folder defines."),
  changes: z.array(ConfigChange).describe("From the config folder's version to the active one."),
  prices: z.array(PriceRow).describe("Those edited through the API."),
});
export type Drift = z.infer<typeof Drift>;

function summaryOf(catalog: PublishedCatalog, config: ConfigVersion): VersionSummary {
  const { version, hash, created_at, agents, http_target } = config;
  return {
    version,
    hash,
    created_at,
    active: version === catalog.active_version,
    from_config: version === catalog.source_version,
    models: unique(Object.values(agents).map(({ provider, model }) => `${provider}/${model}`)),
    revision: http_target?.revision ?? null,
  };
}

export async function pageOfVersions(
  store: Store,
  page: { before?: number; limit: number },
): Promise<VersionSummary[]> {
  const [catalog, versions] = await Promise.all([getCatalog(store), listVersions(store, page)]);
  return versions.map((version) => summaryOf(catalog, version));
}

export async function viewOfVersion(store: Store, version: number): Promise<VersionView> {
  const [catalog, config] = await Promise.all([getCatalog(store), getVersion(store, version)]);
  return { ...summaryOf(catalog, config), ...config };
}

export async function diffVersions(store: Store, from: number, to: number): Promise<ConfigChange[]> {
  const [before, after, { diffConfigs }] = await Promise.all([
    getVersion(store, from),
    getVersion(store, to),
    import("../verdicts/config-diff.ts"),
  ]);
  const agents = Object.keys({ ...before.agents, ...after.agents });
  const changes = [...agents, null].flatMap((agent) => diffConfigs(before, after, agent));
  const [baseline = null, candidate = null] = [before.target_agent, after.target_agent];
  if (baseline === candidate) return changes;
  return [...changes, { agent: candidate ?? baseline, field: "target_agent", baseline, candidate, diff: null }];
}

export async function getDrift(store: Store): Promise<Drift> {
  const catalog = await getCatalog(store);
  const { active_version, source_version } = catalog;
  const [changes, prices] = await Promise.all([
    diffVersions(store, source_version, active_version),
    editedPrices(store, catalog),
  ]);
  const drifted = active_version !== source_version || prices.length > 0;
  return { drifted, active_version, source_version, changes, prices };
}

/** Stores a version without activating it. The same content gives the same number. */
export async function createVersion(
  store: Store,
  request: NewVersion,
  caller: string,
): Promise<{ version: number; created: boolean }> {
  const catalog = await getCatalog(store);
  const base_version = request.base_version ?? catalog.active_version;
  const [base, models] = await Promise.all([
    getVersion(store, base_version),
    getModelSettings(store, catalog.models_key),
  ]);
  const edits = {
    ...Object.fromEntries(Object.keys(request.agents ?? {}).map((name) => [name, {}])),
    ...request.edits,
  };
  const content = { agents: editAgents({ ...base.agents, ...request.agents }, edits, models) };
  for (const { provider } of Object.values(content.agents)) requireProvider(models, provider);

  const created = (await findVersionNumber(store, content)) === null;
  const version = await saveVersion(store, content);
  const details = { version, base_version, agents: Object.keys(edits) };
  if (created) await recordAudit(store, { action: "config.version_saved", caller, details });
  return { version, created };
}

/** The active version is what the schedule runs, so it must be able to run every dataset. */
async function assertRunnable(store: Store, catalog: PublishedCatalog, config: ConfigContent): Promise<void> {
  if (config.http_target) {
    throw new ConflictError("This version records a run of an HTTP target; deploy that revision of your agent instead");
  }
  const orphan = catalog.datasets.find(({ agent }) => agent !== null && !Object.hasOwn(config.agents, agent));
  if (orphan) {
    throw new ConflictError(`This version lacks ${orphan.agent}, which ${orphan.name} needs; activate a later one`);
  }
  const models = await getModelSettings(store, catalog.models_key);
  for (const { provider } of Object.values(config.agents)) requireProvider(models, provider);
}

export async function activateVersion(store: Store, version: number, caller: string): Promise<void> {
  const config = await getVersion(store, version);
  const { before, isChanged } = await editCatalog(store, async (catalog) => {
    await assertRunnable(store, catalog, config);
    return { ...catalog, active_version: version };
  });
  const details = { version, previous_version: before?.active_version };
  if (isChanged) await recordAudit(store, { action: "config.version_activated", caller, details });
}
