import { publishFolder } from "../../shared/catalog/publish-folder.ts";
import { singleFlight } from "../../shared/concurrency.ts";
import { configSignature } from "../../shared/config-files/load.ts";
import type { Store } from "../../shared/store/store.ts";

export interface ConfigSource {
  configDir: string;
  /** True for the default folder, which need not exist. */
  mayBeMissing?: boolean;
  warn(message: string): void;
}

/** Gives a function that publishes the config folder if it has changed since the last call. */
export function watchConfig(store: Store, { configDir, mayBeMissing, warn }: ConfigSource): () => Promise<void> {
  const once = singleFlight<string, void>();
  let published: string | undefined;
  return async () => {
    const signature = await configSignature(configDir);
    if (signature === published) return;
    await once(signature, async () => {
      const warnings = await publishFolder(store, configDir, { mayBeMissing, caller: "local" });
      for (const warning of warnings) warn(`warning: ${warning}`);
      published = signature;
    });
  };
}
