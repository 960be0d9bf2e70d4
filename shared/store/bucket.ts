import { gunzipSync, gzipSync } from "node:zlib";
import {
  DeleteObjectCommand,
  GetObjectCommand,
  NoSuchKey,
  PutObjectCommand,
  type S3Client,
  S3ServiceException,
} from "@aws-sdk/client-s3";
import { LRUCache } from "lru-cache";
import { z } from "zod";
import { singleFlight } from "../concurrency.ts";
import { sha256 } from "../hash.ts";
import type { Scrubber } from "../secrets/scrubber.ts";
import { findObjectScrubber } from "../secrets/stored.ts";
import { migrateObject, STORE_FORMAT } from "./format.ts";

const Envelope = z.object({ format: z.unknown(), value: z.unknown() });

/** One S3 bucket. Objects named by their content's hash never change, so they are cached. */
export class Bucket {
  readonly client: S3Client;
  readonly name: string;
  readonly #cache: LRUCache<string, { value: unknown; scrubber?: Scrubber }>;
  readonly #getScrubber: () => Promise<Scrubber>;
  readonly #loading = singleFlight<string, unknown>();

  constructor(client: S3Client, name: string, cacheCharacters: number, getScrubber: () => Promise<Scrubber>) {
    this.#getScrubber = getScrubber;
    this.client = client;
    this.name = name;
    this.#cache = new LRUCache({ maxSize: cacheCharacters });
  }

  async putText(hash: string, text: string): Promise<void> {
    await this.client.send(new PutObjectCommand({ Bucket: this.name, Key: textKey(hash), Body: text }));
    // A dataset that is larger than the cache would only push its own first texts out, which are the next to be read.
    const size = text.length + 1;
    if (this.#cache.calculatedSize + size <= this.#cache.maxSize)
      this.#cache.set(textKey(hash), { value: text }, { size });
  }

  getText(hash: string): Promise<string> {
    return this.#cached(textKey(hash), async () => {
      const text = (await this.#require(textKey(hash))).toString();
      return [text, text.length];
    });
  }

  /** Stores a value under its own hash, and returns the key. */
  async putDocument(folder: string, value: unknown): Promise<string> {
    // A dataset is config, which is stored as it was published.
    const stored = folder === "datasets" ? value : await this.#scrub(folder, value);
    const json = JSON.stringify({ format: STORE_FORMAT, value: stored });
    const key = `${folder}/${sha256(json)}.json.gz`;
    await this.#putCompressed(key, json);
    return key;
  }

  /** Callers share the value that they get, and must not change it. */
  async getDocument<Schema extends z.ZodType>(key: string, schema: Schema): Promise<z.output<Schema>> {
    const scrubber = findObjectScrubber(key) && (await this.#getScrubber());
    const load = async (): Promise<[z.output<Schema>, number]> => {
      const json = gunzipSync(await this.#require(key)).toString();
      return [schema.parse(await this.#scrub(key, open(key, json))), json.length];
    };
    return this.#cached(key, load, scrubber);
  }

  /** Neither cached nor scrubbed, for finding out what the secrets are. */
  async getRawDocument<Schema extends z.ZodType>(key: string, schema: Schema): Promise<z.output<Schema>> {
    return schema.parse(open(key, gunzipSync(await this.#require(key)).toString()));
  }

  /** False when the key was already taken; the first record stays. */
  async createRecord(key: string, value: unknown): Promise<boolean> {
    // An attempt was scrubbed as its reply arrived, and a paid reply must not wait on another read.
    const stored = key.startsWith("attempts/") ? value : await this.#scrub(key, value);
    try {
      await this.#putCompressed(key, JSON.stringify({ format: STORE_FORMAT, value: stored }), "*");
      return true;
    } catch (error) {
      if (error instanceof S3ServiceException && error.$metadata.httpStatusCode === 412) return false;
      throw error;
    }
  }

  async getRecord<Schema extends z.ZodType>(key: string, schema: Schema): Promise<z.output<Schema> | null> {
    const bytes = await this.#get(key);
    return bytes && schema.parse(await this.#scrub(key, open(key, gunzipSync(bytes).toString())));
  }

  async delete(key: string): Promise<void> {
    await this.client.send(new DeleteObjectCommand({ Bucket: this.name, Key: key }));
    this.#cache.delete(key);
  }

  async #scrub(key: string, value: unknown): Promise<unknown> {
    const scrubObject = findObjectScrubber(key);
    return scrubObject ? scrubObject(value, await this.#getScrubber()) : value;
  }

  async #putCompressed(key: string, json: string, ifNoneMatch?: "*"): Promise<void> {
    // Most take under a millisecond, which is less than handing them to another thread.
    const body = gzipSync(json, { level: 1 });
    await this.client.send(new PutObjectCommand({ Bucket: this.name, Key: key, Body: body, IfNoneMatch: ifNoneMatch }));
  }

  async #get(key: string): Promise<Buffer | null> {
    try {
      const { Body } = await this.client.send(new GetObjectCommand({ Bucket: this.name, Key: key }));
      return Buffer.from((await Body?.transformToByteArray()) ?? []);
    } catch (error) {
      if (error instanceof NoSuchKey) return null;
      throw error;
    }
  }

  async #require(key: string): Promise<Buffer> {
    const bytes = await this.#get(key);
    if (!bytes) throw new Error(`The stored object ${key} is missing`);
    return bytes;
  }

  async #cached<Value>(key: string, load: () => Promise<[Value, number]>, scrubber?: Scrubber): Promise<Value> {
    const hit = this.#cache.get(key);
    if (hit && hit.scrubber === scrubber) return hit.value as Value;
    const loading = this.#loading(key, async () => {
      const [value, size] = await load();
      this.#cache.set(key, { value, scrubber }, { size: size + 1 });
      return value;
    });
    return loading as Promise<Value>;
  }
}

export function textKey(hash: string): string {
  return `texts/${hash}.txt`;
}

function open(key: string, json: string): unknown {
  const { format, value } = Envelope.parse(JSON.parse(json));
  return migrateObject(key, format, value);
}
