import type { Drift } from "../../shared/catalog/versions.ts";
import { unique } from "../../shared/collections.ts";
import type { Agents } from "../../shared/config/agent.ts";
import { requireFolder } from "../../shared/config-files/folder.ts";
import { mergeSettings } from "../../shared/config-files/merge-settings.ts";
import { applyPreset, readPreset } from "../../shared/config-files/preset.ts";
import { writeAgents, writePrices } from "../../shared/config-files/write-settings.ts";
import { BadInputError, ConflictError } from "../../shared/errors.ts";
import { read } from "../client.ts";
import { connect } from "../connection.ts";
import { ExitCode } from "../exit-code.ts";
import { folderOptions, type GlobalOptions } from "../options.ts";
import { print, table } from "../output.ts";

function driftLines({ drifted, changes, prices }: Drift): string[] {
  if (!drifted) return [];
  return [
    "These differ from the config folder, until `plumbline config pull` writes them there:",
    ...changes.map(({ agent, field }) => `  ${agent}: ${field}`),
    ...prices.map(({ key }) => `  ${key}: price`),
  ];
}

export async function list(options: GlobalOptions & { before?: number }): Promise<ExitCode> {
  await using connection = await connect(options);
  const { config } = connection.api;
  const [page, drift] = await Promise.all([
    read(config.versions.$get({ query: { before: options.before } })),
    read(config.drift.$get()),
  ]);
  const rows = page.versions.map(({ version, created_at, models, revision, active, from_config }) => [
    `v${version}`,
    created_at.slice(0, 16).replace("T", " "),
    revision ? `HTTP target at ${revision}` : models.join("\n"),
    [active && "active", from_config && "config folder"].filter(Boolean).join(", "),
  ]);
  const older = page.next_before ? [`For older ones: --before ${page.next_before}`] : [];
  print(options, { ...page, drift }, () =>
    [table(["Version", "Created (UTC)", "Models", "State"], rows), ...older, ...driftLines(drift)].join("\n"),
  );
  return ExitCode.done;
}

export async function activate(options: GlobalOptions, version: string): Promise<ExitCode> {
  const id = /^v?(\d+)$/.exec(version)?.[1];
  if (!id) throw new BadInputError(`"${version}" is not a version number; \`plumbline config versions\` lists them`);
  await using connection = await connect(options);
  const drift = await read(connection.api.config.versions[":id"].activate.$post({ param: { id } }));
  print(options, drift, () => [`Version ${drift.active_version} is active.`, ...driftLines(drift)].join("\n"));
  return ExitCode.done;
}

export async function importPreset(options: GlobalOptions, path: string): Promise<ExitCode> {
  const preset = await readPreset(path);
  await using connection = await connect(options);
  const { config } = connection.api;
  // The folder's version is the base, so that a file gives the same version whichever one is active.
  const { source_version: base_version } = await read(config.drift.$get());
  const base = await read(config.versions[":id"].$get({ param: { id: String(base_version) } }));
  const saved = await read(config.versions.$post({ json: { base_version, agents: applyPreset(base.agents, preset) } }));
  const agents = Object.keys(preset);
  print(options, { ...saved, agents }, () =>
    [
      `${saved.created ? "Stored as" : "This is already"} version ${saved.version}: ${agents.join(", ")}.`,
      `To try it: plumbline run --config-version ${saved.version}`,
      `To keep it: plumbline config activate ${saved.version}, then plumbline config pull`,
    ].join("\n"),
  );
  return ExitCode.done;
}

export async function pull(options: GlobalOptions & { force?: boolean }): Promise<ExitCode> {
  const directory = options.config;
  requireFolder(directory, folderOptions(options));
  await using connection = await connect(options);
  const { config } = connection.api;
  const { active_version: version, source_version, prices } = await read(config.drift.$get());
  const fetchAgents = async (id: number): Promise<Agents> =>
    (await read(config.versions[":id"].$get({ param: { id: String(id) } }))).agents;
  const [pushedAgents, activeAgents] = await Promise.all([fetchAgents(source_version), fetchAgents(version)]);
  const merged = mergeSettings(directory, { pushedAgents, activeAgents, editedPrices: prices });
  const conflicts = merged.conflicts.map(({ path, field }) => `${path} (${field})`);
  if (conflicts.length > 0 && !options.force) {
    throw new ConflictError(
      `${conflicts.join(", ")}: changed both locally and on the server since the last push, so nothing was written; ` +
        "commit your edits, then give --force to overwrite these fields",
    );
  }
  const changed_files = [
    ...(await writeAgents(directory, merged.agents)),
    ...(await writePrices(directory, merged.prices)),
  ];
  const kept_files = unique(merged.localEdits.map(({ path }) => path));
  const state = kept_files.length === 0 ? "matches" : "has the server's changes in";
  print(options, { version, prices: prices.map(({ key }) => key), changed_files, kept_files }, () =>
    [
      changed_files.length === 0
        ? `${directory} already ${state} version ${version}; nothing changed.`
        : `${directory} now ${state} version ${version}.`,
      ...changed_files.map((path) => `  ${path}`),
      ...(kept_files.length > 0 ? ["Kept these local differences from the last push:"] : []),
      ...merged.localEdits.map(({ path, field }) => `  ${path} (${field})`),
    ].join("\n"),
  );
  return ExitCode.done;
}
