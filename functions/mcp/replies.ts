import { LRUCache } from "lru-cache";
import { z } from "zod";
import { memoize } from "../../shared/collections.ts";
import { BadInputError, ConflictError } from "../../shared/errors.ts";
import type { JsonObject } from "../../shared/extraction/json.ts";
import { sha256 } from "../../shared/hash.ts";
import type { Services } from "../../shared/services.ts";
import { fitsOnePage, toPages } from "./pages.ts";

/** A page's number, and the digest of the reply that it belongs to. */
const CURSOR = /^([1-9]\d{0,5})-([0-9a-f]{32})$/;
const PAGES_IN_MEMORY = 1000;
const StoredReply = z.record(z.string(), z.json());

/** So that reading a long reply through does not work it out again for every page. */
const recentReplies = memoize(
  (_services: Services) =>
    new LRUCache<string, JsonObject[]>({ maxSize: PAGES_IN_MEMORY, sizeCalculation: (pages) => pages.length }),
);

function digestOf(reply: object): string {
  return sha256(JSON.stringify(reply)).slice(0, 32);
}

/** The pages of one tool's replies. Any process can give any page, and reading stores nothing. */
export class Replies {
  readonly #services: Services;
  readonly #tool: string;

  constructor(services: Services, tool: string) {
    this.#services = services;
    this.#tool = tool;
  }

  firstPage(reply: object): JsonObject {
    const json: JsonObject = JSON.parse(JSON.stringify(reply));
    return fitsOnePage(json) ? json : (this.#split(json)[0] as JsonObject);
  }

  /** The reply to a write cannot be worked out again, so a long one is stored. */
  async firstPageOfWrite(reply: object): Promise<JsonObject> {
    const first = this.firstPage(reply);
    if (!first.page) return first;
    // The write has happened, and the caller must hear so whatever becomes of the later pages.
    await this.#services.bucket
      .createRecord(this.#keyOf(digestOf(reply)), reply)
      .catch((error) => this.#services.log.error("Could not store a long reply", error));
    return first;
  }

  async pageAt(cursor: string, readAgain: () => Promise<object>): Promise<JsonObject> {
    const [, number, digest] = CURSOR.exec(cursor) ?? [];
    if (!digest) throw new BadInputError("cursor: pass the last reply's page.next_cursor unchanged, or leave it out");
    const pages = recentReplies(this.#services).get(this.#keyOf(digest)) ?? (await this.#recover(digest, readAgain));
    const page = pages[Number(number) - 1];
    if (!page) throw new BadInputError(`cursor: this reply has ${pages.length} pages; pass next_cursor unchanged`);
    return page;
  }

  async #recover(digest: string, readAgain: () => Promise<object>): Promise<JsonObject[]> {
    const reply = (await this.#services.bucket.getRecord(this.#keyOf(digest), StoredReply)) ?? (await readAgain());
    if (digestOf(reply) === digest) return this.#split(JSON.parse(JSON.stringify(reply)));
    throw new ConflictError("cursor: the arguments or the data have changed since page 1; call again with no cursor");
  }

  #split(reply: JsonObject): JsonObject[] {
    const digest = digestOf(reply);
    const pages = toPages(reply, (number) => `${number}-${digest}`);
    recentReplies(this.#services).set(this.#keyOf(digest), pages);
    return pages;
  }

  #keyOf(digest: string): string {
    return `replies/${this.#tool}/${digest}.json.gz`;
  }
}
