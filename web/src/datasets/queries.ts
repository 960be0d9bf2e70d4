import { queryOptions } from "@tanstack/react-query";
import { api, type Reply, read } from "../api/client.ts";
import { hrefOf } from "../navigation.ts";

export const datasetApi = api.datasets[":name"];

export type Case = Reply<typeof datasetApi.case.$get>;
export type Finding = Reply<typeof datasetApi.findings.$get>["findings"][number];

export function datasetHref(name: string): string {
  return `/datasets/${encodeURIComponent(name)}`;
}

export function caseHref(dataset: string, id: string): string {
  return hrefOf(datasetHref(dataset), { case: id });
}

export const caseQuery = (name: string, id: string) =>
  queryOptions({
    queryKey: ["case", name, id],
    queryFn: () => read(datasetApi.case.$get({ param: { name }, query: { id } })),
  });

/** Every finding, so that they can be counted and filtered by kind. */
export const findingsQuery = (name: string) =>
  queryOptions({
    queryKey: ["findings", name],
    async queryFn() {
      const pageAt = (offset: number) => read(datasetApi.findings.$get({ param: { name }, query: { offset } }));
      const pages = [await pageAt(0)];
      for (let next = pages[0]?.next_offset; next; next = pages.at(-1)?.next_offset) pages.push(await pageAt(next));
      return { versions: pages[0]?.versions ?? [], findings: pages.flatMap(({ findings }) => findings) };
    },
  });
