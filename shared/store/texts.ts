import { HeadObjectCommand, NotFound } from "@aws-sdk/client-s3";
import pMap from "p-map";
import type { CaseTexts } from "../config/catalog.ts";
import { textKey } from "./bucket.ts";
import type { Store } from "./store.ts";

const CONCURRENCY = 32;

async function hasText({ bucket }: Store, hash: string): Promise<boolean> {
  try {
    await bucket.client.send(new HeadObjectCommand({ Bucket: bucket.name, Key: textKey(hash) }));
    return true;
  } catch (error) {
    if (error instanceof NotFound) return false;
    throw error;
  }
}

export async function findMissingTexts(store: Store, hashes: readonly string[]): Promise<string[]> {
  const present = await pMap(hashes, (hash) => hasText(store, hash), { concurrency: CONCURRENCY });
  return hashes.filter((_, index) => !present[index]);
}

export async function getTexts({ bucket }: Store, hashes: Iterable<string>): Promise<CaseTexts> {
  const load = async (hash: string): Promise<[string, string]> => [hash, await bucket.getText(hash)];
  return new Map(await pMap(hashes, load, { concurrency: CONCURRENCY }));
}

export async function putTexts({ bucket }: Store, texts: Iterable<readonly [string, string]>): Promise<void> {
  await pMap(texts, ([hash, text]) => bucket.putText(hash, text), { concurrency: CONCURRENCY });
}

export async function deleteTexts({ bucket }: Store, hashes: Iterable<string>): Promise<void> {
  await pMap(hashes, (hash) => bucket.delete(textKey(hash)), { concurrency: CONCURRENCY });
}
