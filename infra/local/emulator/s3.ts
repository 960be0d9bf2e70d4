import type { DatabaseSync } from "node:sqlite";
import { BUCKET } from "../../resources.ts";
import { fauxqsActions, fromFauxqs } from "./internals.ts";
import type { Reply, Service } from "./service.ts";

interface StoredObject {
  body: Uint8Array;
  lastModified: Date;
}

/** The part of a Map in which fauxqs keeps a bucket's objects. */
interface ObjectMap {
  get(key: string): StoredObject | undefined;
  set(key: string, object: StoredObject): void;
  has(key: string): boolean;
  delete(key: string): void;
}

type S3Store = { buckets: Map<string, ObjectMap> };
type S3Error = Error & { statusCode: number; toXml(): string };
type Action = (request: object, reply: ReplyRecorder, store: S3Store) => void;

/** By method, and by the query parameter that marks a step of a multipart upload. */
const ROUTES: Record<string, string> = {
  GET: "GetObject",
  HEAD: "HeadObject",
  PUT: "PutObject",
  DELETE: "DeleteObject",
  "POST uploads": "CreateMultipartUpload",
  "PUT uploadId": "UploadPart",
  "POST uploadId": "CompleteMultipartUpload",
  "DELETE uploadId": "AbortMultipartUpload",
};

/** The part of Fastify's reply that fauxqs's actions write to. */
class ReplyRecorder {
  readonly reply: Reply = { status: 200, headers: {} };

  header(name: string, value: string | number): void {
    this.reply.headers[name.toLowerCase()] = String(value);
  }

  status(status: number): this {
    this.reply.status = status;
    return this;
  }

  send(body?: string | Uint8Array): void {
    this.reply.body = body;
  }
}

export function s3Service(database: DatabaseSync): Service {
  const { S3Store } = fromFauxqs<{ S3Store: new () => S3Store }>("s3/s3Store");
  const { S3Error } = fromFauxqs<{ S3Error: new () => S3Error }>("common/errors");
  const actionNamed = fauxqsActions<Action>("s3", Object.values(ROUTES));
  const store = new S3Store();
  store.buckets.set(BUCKET.name, objectMap(database));

  return ({ method, path, query, headers, body }) => {
    const [, bucket, ...key] = decodeURIComponent(path).split("/");
    const step = ["uploads", "uploadId"].find((name) => name in query);
    const route = step ? `${method} ${step}` : method;
    const recorder = new ReplyRecorder();
    try {
      const request = { params: { bucket, "*": key.join("/") }, query, headers, body };
      actionNamed(ROUTES[route] ?? route)(request, recorder, store);
      return recorder.reply;
    } catch (error) {
      if (!(error instanceof S3Error)) throw error;
      return { status: error.statusCode, headers: { "content-type": "application/xml" }, body: error.toXml() };
    }
  };
}

function objectMap(database: DatabaseSync): ObjectMap {
  database.exec("CREATE TABLE IF NOT EXISTS objects (key TEXT PRIMARY KEY, head TEXT NOT NULL, body BLOB)");
  const selectHead = database.prepare("SELECT head FROM objects WHERE key = ?");
  const selectBody = database.prepare("SELECT body FROM objects WHERE key = ?");
  const replace = database.prepare("REPLACE INTO objects VALUES (?, ?, ?)");
  const remove = database.prepare("DELETE FROM objects WHERE key = ?");

  return {
    get(key) {
      const row = selectHead.get(key);
      if (!row) return undefined;
      const head = JSON.parse(row.head as string);
      let body: Uint8Array | undefined;
      return {
        ...head,
        lastModified: new Date(head.lastModified),
        get body(): Uint8Array {
          body ??= (selectBody.get(key)?.body as Uint8Array | null) ?? new Uint8Array();
          return body;
        },
      };
    },
    set: (key, { body, ...head }) => replace.run(key, JSON.stringify(head), body),
    has: (key) => selectHead.get(key) !== undefined,
    delete: (key) => remove.run(key),
  };
}
