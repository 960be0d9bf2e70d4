import { ConflictError, NotFoundError } from "../errors.ts";
import { agentNameOf, type Dataset } from "./dataset.ts";

/** Everything that a dataset may be called. */
export interface DatasetNames {
  name: string;
  agent: string | null;
  aliases: string[];
}

export function namesOf(dataset: Dataset): DatasetNames {
  const aliases = dataset.kind === "extraction" ? dataset.extractor.aliases : [];
  return { name: dataset.name, agent: agentNameOf(dataset), aliases };
}

/** By its name, or in any case by its name, its agent's or an alias. */
export function findEntry<Entry extends DatasetNames>(
  { datasets }: { datasets: Entry[] },
  wanted: string,
): Entry | undefined {
  const matches = (name: string | null): boolean => name?.toLowerCase() === wanted.trim().toLowerCase();
  return (
    datasets.find(({ name }) => name === wanted) ??
    datasets.find(({ name }) => matches(name)) ??
    datasets.find(({ agent, aliases }) => [agent, ...aliases].some(matches))
  );
}

export function requireEntry<Entry extends DatasetNames>(catalog: { datasets: Entry[] }, wanted: string): Entry {
  const entry = findEntry(catalog, wanted);
  if (entry) return entry;
  const known = catalog.datasets.map(({ name }) => name).join(", ");
  throw new NotFoundError(`Unknown dataset "${wanted}"; use one of ${known}`);
}

/** `hashes` are of the caller's own datasets, by name. */
export function assertSameDatasets(
  { datasets }: { datasets: { name: string; source_hash: string }[] },
  hashes: Record<string, string>,
): void {
  for (const [name, hash] of Object.entries(hashes)) {
    if (datasets.some((entry) => entry.name === name && entry.source_hash === hash)) continue;
    throw new ConflictError(
      `Your dataset ${name} differs from the server's; publish it with \`plumbline config push\``,
    );
  }
}
