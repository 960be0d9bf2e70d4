import { isDeepStrictEqual } from "node:util";
import { LRUCache } from "lru-cache";
import pMap from "p-map";
import { singleFlight } from "../concurrency.ts";
import { AssistantDataset } from "../datasets/dataset.ts";
import { ConflictError } from "../errors.ts";
import type { Environment } from "../providers/environment.ts";
import { findConfiguredSecrets, findEnvironmentSecrets } from "../secrets/configured.ts";
import { Scrubber } from "../secrets/scrubber.ts";
import { getCatalog, getModelSettings } from "./catalog.ts";
import type { Store } from "./store.ts";

/** How long reads of the store go by one reading of the config. A run reads it again before its first call. */
const MAX_AGE_MS = 10_000;
const DatasetTarget = AssistantDataset.pick({ target: true });

/** Every secret that the published config and the environment name. Its fields are private, so logs show none of them. */
export class ConfiguredSecrets {
  readonly #store: Store;
  readonly #env: Environment;
  readonly #readKeys: () => Promise<Environment>;
  readonly #targets: LRUCache<string, AssistantDataset["target"]>;
  readonly #refreshing = singleFlight<"refresh", unknown>();
  #secrets: string[];
  #scrubber: Scrubber;
  #expiresAt = 0;

  /** `readKeys` gives the entries of the deployment's KeysSecret. */
  constructor(store: Store, env: Environment, readKeys: () => Promise<Environment>) {
    this.#store = store;
    this.#env = env;
    this.#readKeys = readKeys;
    this.#targets = new LRUCache({
      max: 1000,
      fetchMethod: async (key) => (await store.bucket.getRawDocument(key, DatasetTarget)).target,
    });
    this.#secrets = findEnvironmentSecrets(env);
    this.#scrubber = new Scrubber(this.#secrets);
  }

  /** For callers that cannot wait, such as the log. */
  get latest(): Scrubber {
    return this.#scrubber;
  }

  /** The same object for as long as the secrets stay the same. */
  async getScrubber(): Promise<Scrubber> {
    if (Date.now() >= this.#expiresAt) await this.#refreshing("refresh", () => this.list());
    return this.#scrubber;
  }

  /** Reads the config again. A secret that has since been rotated or removed stays listed while this process lives. */
  async list(): Promise<readonly string[]> {
    // Results must stay readable while the KeysSecret is broken. No call is made then, since it needs the same keys.
    const [config, keys] = await Promise.all([this.#readConfig(), this.#readKeys().catch(() => ({}))]);
    const found = findConfiguredSecrets(config ?? { providers: {}, targets: [] }, this.#env, keys);
    const secrets = [...new Set([...this.#secrets, ...found])];
    if (!isDeepStrictEqual(secrets, this.#secrets)) {
      this.#secrets = secrets;
      this.#scrubber = new Scrubber(secrets);
    }
    if (config) this.#expiresAt = Date.now() + MAX_AGE_MS;
    return this.#secrets;
  }

  /** Null until a config is published. */
  async #readConfig(): Promise<Parameters<typeof findConfiguredSecrets>[0] | null> {
    const catalog = await getCatalog(this.#store).catch((error) => {
      if (error instanceof ConflictError) return null;
      throw error;
    });
    if (!catalog) return null;
    const assistants = catalog.datasets.filter(({ kind }) => kind === "assistant");
    const [{ providers }, targets] = await Promise.all([
      getModelSettings(this.#store, catalog.models_key),
      pMap(assistants, ({ key }) => this.#targets.forceFetch(key), { concurrency: 4 }),
    ]);
    return { providers, targets };
  }
}
