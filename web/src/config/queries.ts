import { queryOptions } from "@tanstack/react-query";
import { api, type Reply, read } from "../api/client.ts";

export type Version = Reply<(typeof api.config.versions)[":id"]["$get"]>;
export type Agent = Version["agents"][string];
export type Drift = Reply<typeof api.config.drift.$get>;

/** Starts the key of every query that saving or activating a version can change. */
export const CONFIG_KEY = ["config"];

export const versionsQuery = (before: string | undefined) =>
  queryOptions({
    queryKey: [...CONFIG_KEY, "versions", before],
    queryFn: () => read(api.config.versions.$get({ query: { before } })),
  });

export const versionQuery = (id: string) =>
  queryOptions({
    queryKey: [...CONFIG_KEY, "version", id],
    queryFn: () => read(api.config.versions[":id"].$get({ param: { id } })),
  });

export const diffQuery = (from: string, to: number) =>
  queryOptions({
    queryKey: ["diff", from, to],
    queryFn: () => read(api.config.diff.$get({ query: { from, to: String(to) } })),
    staleTime: "static",
  });

export const driftQuery = queryOptions({
  queryKey: [...CONFIG_KEY, "drift"],
  queryFn: () => read(api.config.drift.$get()),
});

export const providersQuery = queryOptions({
  queryKey: [...CONFIG_KEY, "providers"],
  queryFn: () => read(api.providers.$get()),
});
