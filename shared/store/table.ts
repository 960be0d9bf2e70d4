import { setTimeout as sleep } from "node:timers/promises";
import {
  type AttributeValue,
  BatchWriteItemCommand,
  ConditionalCheckFailedException,
  DeleteItemCommand,
  type DynamoDBClient,
  GetItemCommand,
  PutItemCommand,
  QueryCommand,
  UpdateItemCommand,
  type WriteRequest,
} from "@aws-sdk/client-dynamodb";
import { marshall, unmarshall } from "@aws-sdk/util-dynamodb";
import pMap from "p-map";
import { chunk } from "../collections.ts";
import { UnavailableError } from "../errors.ts";
import type { Scrubber } from "../secrets/scrubber.ts";
import { hasEvidence, scrubItem } from "../secrets/stored.ts";
import { assertReadable, STORE_FORMAT } from "./format.ts";

export interface Key {
  pk: string;
  sk: string;
}
type WireItem = Record<string, AttributeValue>;
export type Item = Key & Record<string, unknown>;

/** Clauses of an update expression. Write an attribute as `#name`, and a value as `:name`. */
export interface Change {
  set?: string[];
  remove?: string[];
  add?: string[];
  delete?: string[];
  condition?: string;
  values?: Record<string, unknown>;
}

export interface Range {
  /** Exclusive, in the direction of the query. */
  after?: string;
  limit?: number;
  descending?: boolean;
}

const BATCH_WRITE_ITEMS = 25;
const BATCH_WRITE_TRIES = 8;

/** Sort keys are text, so numbers are padded to sort as numbers. */
export function sortKey(id: number): string {
  return String(id).padStart(12, "0");
}

/** One DynamoDB table, read consistently and changed one item at a time. The document client cannot cache its setup. */
export class Table {
  readonly #client: DynamoDBClient;
  readonly #name: string;
  readonly #getScrubber: () => Promise<Scrubber>;

  constructor(client: DynamoDBClient, name: string, getScrubber: () => Promise<Scrubber>) {
    this.#getScrubber = getScrubber;
    this.#client = client;
    this.#name = name;
  }

  async get(key: Key): Promise<Item | null> {
    const { Item } = await this.#client.send(
      new GetItemCommand({ TableName: this.#name, Key: toWire(key), ConsistentRead: true }),
    );
    return Item ? this.#scrub(readable(Item)) : null;
  }

  async put(item: Item): Promise<void> {
    await this.#client.send(new PutItemCommand({ TableName: this.#name, Item: stamped(item) }));
  }

  /** Returns whichever item holds the key afterwards: this one, or an earlier one. */
  async putIfAbsent(item: Item): Promise<Item> {
    const put = { TableName: this.#name, Item: stamped(item), ConditionExpression: "attribute_not_exists(pk)" };
    if (await unlessRefused(this.#client.send(new PutItemCommand(put)))) return item;
    return (await this.get({ pk: item.pk, sk: item.sk })) ?? this.putIfAbsent(item);
  }

  /** Creates or changes an item and returns it; null when the condition did not hold. */
  async update(key: Key, change: Change): Promise<Item | null> {
    const set = [...(change.set ?? []), "#format = :format"];
    const expression = Object.entries({ SET: set, REMOVE: change.remove, ADD: change.add, DELETE: change.delete })
      .flatMap(([verb, clauses]) => (clauses?.length ? [`${verb} ${clauses.join(", ")}`] : []))
      .join(" ");
    const text = `${expression} ${change.condition ?? ""}`;
    const values: Record<string, unknown> = { ...change.values, format: STORE_FORMAT };
    const placeholders = (pattern: RegExp, resolve: (name: string) => unknown) =>
      Object.fromEntries((text.match(pattern) ?? []).map((token) => [token, resolve(token.slice(1))]));
    const command = new UpdateItemCommand({
      TableName: this.#name,
      Key: toWire(key),
      UpdateExpression: expression,
      ConditionExpression: change.condition,
      ExpressionAttributeNames: placeholders(/#\w+/g, (name) => name) as Record<string, string>,
      ExpressionAttributeValues: toWire(placeholders(/:\w+/g, (name) => values[name])),
      ReturnValues: "ALL_NEW",
    });
    const updated = await unlessRefused(this.#client.send(command));
    return updated?.Attributes ? this.#scrub(unmarshall(updated.Attributes) as Item) : null;
  }

  async delete(key: Key): Promise<void> {
    await this.#client.send(new DeleteItemCommand({ TableName: this.#name, Key: toWire(key) }));
  }

  async query(pk: string, { after, limit = Number.POSITIVE_INFINITY, descending }: Range = {}): Promise<Item[]> {
    const items: Item[] = [];
    let start: WireItem | undefined;
    do {
      const page = await this.#client.send(
        new QueryCommand({
          TableName: this.#name,
          KeyConditionExpression: after === undefined ? "pk = :pk" : `pk = :pk AND sk ${descending ? "<" : ">"} :after`,
          ExpressionAttributeValues: toWire({ ":pk": pk, ":after": after }),
          ScanIndexForward: !descending,
          ConsistentRead: true,
          ExclusiveStartKey: start,
          Limit: Number.isFinite(limit) ? limit - items.length : undefined,
        }),
      );
      for (const item of page.Items ?? []) items.push(await this.#scrub(readable(item)));
      start = page.LastEvaluatedKey;
    } while (start && items.length < limit);
    return items;
  }

  /** Unconditional, so only for items that are the same whoever writes them. */
  async putAll(items: Item[]): Promise<void> {
    await pMap(chunk(items, BATCH_WRITE_ITEMS), (batch) => this.#putBatch(batch), { concurrency: 8 });
  }

  async #scrub(item: Item): Promise<Item> {
    return hasEvidence(item) ? scrubItem(item, await this.#getScrubber()) : item;
  }

  async #putBatch(items: Item[]): Promise<void> {
    let requests: WriteRequest[] = items.map((item) => ({ PutRequest: { Item: stamped(item) } }));
    for (let tries = 0; tries < BATCH_WRITE_TRIES; tries++) {
      const reply = await this.#client.send(new BatchWriteItemCommand({ RequestItems: { [this.#name]: requests } }));
      requests = reply.UnprocessedItems?.[this.#name] ?? [];
      if (requests.length === 0) return;
      await sleep(Math.random() * 25 * 2 ** tries);
    }
    throw new UnavailableError("DynamoDB kept leaving items unprocessed");
  }
}

function toWire(values: object): WireItem {
  return marshall(values, { removeUndefinedValues: true });
}

function stamped(item: Item): WireItem {
  return toWire({ ...item, format: STORE_FORMAT });
}

function readable(wire: WireItem): Item {
  const item = unmarshall(wire);
  assertReadable(item.format, `The stored item ${item.pk}/${item.sk}`);
  return item as Item;
}

async function unlessRefused<Output>(write: Promise<Output>): Promise<Output | null> {
  try {
    return await write;
  } catch (error) {
    if (error instanceof ConditionalCheckFailedException) return null;
    throw error;
  }
}
