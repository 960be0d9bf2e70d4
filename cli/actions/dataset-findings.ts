import type { Catalog } from "../../shared/config/catalog.ts";
import { assertSameDatasets } from "../../shared/datasets/names.ts";
import type { Finding } from "../../shared/extraction/finding.ts";
import { contentHash } from "../../shared/hash.ts";
import { read } from "../client.ts";
import { connect } from "../connection.ts";
import type { GlobalOptions } from "../options.ts";

/** The server's audit, which also reads stored results. It must be of the labels that are in this folder. */
export async function fetchFindings(options: GlobalOptions, catalog: Catalog): Promise<Finding[]> {
  const datasets = catalog.datasets.filter(({ kind }) => kind === "extraction");
  await using connection = await connect(options);
  const { api } = connection;
  const hashes = Object.fromEntries(datasets.map((dataset) => [dataset.name, contentHash(dataset)]));
  assertSameDatasets(await read(api.datasets.$get()), hashes);

  async function findingsFrom(name: string, offset: number): Promise<Finding[]> {
    const page = await read(api.datasets[":name"].findings.$get({ param: { name }, query: { offset } }));
    return page.next_offset ? [...page.findings, ...(await findingsFrom(name, page.next_offset))] : page.findings;
  }
  return (await Promise.all(datasets.map(({ name }) => findingsFrom(name, 0)))).flat();
}
