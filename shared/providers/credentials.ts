import type { WireRequest } from "../models/exchange.ts";
import { Scrubber } from "../secrets/scrubber.ts";

/** Gives the headers that authorise a request. */
export type Authorizer = (request: WireRequest) => Record<string, string> | Promise<Record<string, string>>;

/** An address, its keys and the secrets to scrub. Its fields are private, so JSON, logs and clones show none of them. */
export class Credentials {
  readonly #url: URL;
  readonly #authorize: Authorizer;
  readonly #secrets: readonly string[];
  readonly #scrubber: Scrubber;

  constructor(url: URL, secrets: readonly string[], authorize: Authorizer) {
    this.#url = url;
    this.#authorize = authorize;
    this.#secrets = secrets;
    this.#scrubber = new Scrubber(secrets);
  }

  addSecrets(secrets: readonly string[]): Credentials {
    return new Credentials(this.#url, [...this.#secrets, ...secrets], this.#authorize);
  }

  /**
   * Addresses a request to this endpoint, or to a path relative to it, and adds the keys. A request's own `url` is only
   * a record: were it followed, replaying somebody's bundle would send them the key.
   */
  async authorize(content: Omit<WireRequest, "url">, relativePath?: string): Promise<WireRequest> {
    const url = (relativePath ? new URL(relativePath + this.#url.search, this.#url) : this.#url).href;
    const headers = { ...content.headers, ...(await this.#authorize({ ...content, url })) };
    return { url, headers, body: content.body };
  }

  scrub(text: string): string {
    return this.#scrubber.scrub(text);
  }
}
