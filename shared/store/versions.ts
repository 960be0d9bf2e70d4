import { z } from "zod";
import { ConfigContent, type ConfigVersion } from "../config/agent.ts";
import { NotFoundError } from "../errors.ts";
import { contentHash } from "../hash.ts";
import { type Store, takeIds } from "./store.ts";
import { type Key, sortKey } from "./table.ts";

const VersionRow = z.object({ version: z.int(), hash: z.string(), created_at: z.string(), content_key: z.string() });
type VersionRow = z.infer<typeof VersionRow>;

function byNumber(version: number): Key {
  return { pk: "VERSIONS", sk: sortKey(version) };
}

function byHash(hash: string): Key {
  return { pk: `VERSION_HASH#${hash}`, sk: "-" };
}

export async function findVersionNumber({ table }: Store, content: ConfigContent): Promise<number | null> {
  const item = await table.get(byHash(contentHash(content)));
  return item && VersionRow.parse(item).version;
}

/** Same content, same number. */
export async function saveVersion(store: Store, content: ConfigContent): Promise<number> {
  const hash = contentHash(content);
  const known = await store.table.get(byHash(hash));
  const row = VersionRow.parse(
    known ??
      (await store.table.putIfAbsent({
        ...byHash(hash),
        hash,
        content_key: await store.bucket.putDocument("versions", content),
        version: await takeIds(store, "version"),
        created_at: new Date().toISOString(),
      })),
  );
  // Written every time, in case an earlier writer stopped between the two items.
  await store.table.put({ ...byNumber(row.version), ...row });
  return row.version;
}

export async function getVersion(store: Store, version: number): Promise<ConfigVersion> {
  const item = await store.table.get(byNumber(version));
  if (!item) throw new NotFoundError(`There is no config version ${version}`);
  return withContent(store, VersionRow.parse(item));
}

/** Newest first. */
export async function listVersions(store: Store, page: { before?: number; limit: number }): Promise<ConfigVersion[]> {
  const after = page.before === undefined ? undefined : sortKey(page.before);
  const items = await store.table.query("VERSIONS", { after, limit: page.limit, descending: true });
  return Promise.all(items.map((item) => withContent(store, VersionRow.parse(item))));
}

async function withContent({ bucket }: Store, { content_key, ...row }: VersionRow): Promise<ConfigVersion> {
  return { ...row, ...(await bucket.getDocument(content_key, ConfigContent)) };
}
