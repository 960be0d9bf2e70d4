import type { DatabaseSync } from "node:sqlite";
import { promisify } from "node:util";
import { TABLE } from "../../resources.ts";
import { fromDynalite, lazyActions } from "./internals.ts";
import { type Callback, itemStore } from "./item-store.ts";
import { actionOf, jsonReply, type Service } from "./service.ts";

interface Validations {
  checkTypes(input: unknown, types: unknown): unknown;
  checkValidations(input: unknown, types: unknown, custom: unknown, store: unknown): void;
}

class TableNotFoundError extends Error {
  statusCode = 400;
  body = { __type: "com.amazonaws.dynamodb.v20120810#ResourceNotFoundException", message: "No such table" };
}

const MAX_ITEM_BYTES = 400 * 1024;

const ACTIONS = [
  "BatchGetItem",
  "BatchWriteItem",
  "DeleteItem",
  "DescribeTable",
  "GetItem",
  "PutItem",
  "Query",
  "Scan",
  "UpdateItem",
];

const description = {
  TableName: TABLE.name,
  TableStatus: "ACTIVE",
  KeySchema: [
    { AttributeName: TABLE.partitionKey, KeyType: "HASH" },
    { AttributeName: TABLE.sortKey, KeyType: "RANGE" },
  ],
  AttributeDefinitions: [
    { AttributeName: TABLE.partitionKey, AttributeType: "S" },
    { AttributeName: TABLE.sortKey, AttributeType: "S" },
  ],
};

export function dynamoDbService(database: DatabaseSync): Service {
  const validations = fromDynalite<Validations>("validations/index.js");
  const items = itemStore(database);
  const store = {
    options: { maxItemSize: MAX_ITEM_BYTES },
    getItemDb: () => items,
    getTable(name: string, ...rest: unknown[]): void {
      const done = rest.at(-1) as Callback;
      done(name === TABLE.name ? null : new TableNotFoundError(), description);
    },
  };
  const actionNamed = lazyActions(ACTIONS, (file) => ({
    ...fromDynalite<{ types: unknown; custom: unknown }>(`validations/${file}.js`),
    run: promisify(fromDynalite<(store: unknown, input: unknown, done: Callback) => void>(`actions/${file}.js`)),
  }));

  return async (call) => {
    const { types, custom, run } = actionNamed(actionOf(call));
    try {
      const input = validations.checkTypes(JSON.parse(call.body.toString()), types);
      validations.checkValidations(input, types, custom, store);
      return jsonReply(200, await run(store, input));
    } catch (error) {
      const refusal = error as { statusCode?: number; body?: unknown };
      if (!refusal.statusCode) throw error;
      return jsonReply(refusal.statusCode, refusal.body);
    }
  };
}
