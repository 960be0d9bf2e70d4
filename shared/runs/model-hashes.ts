import { BadInputError } from "../errors.ts";
import { contentHash } from "../hash.ts";
import { lookUpModel } from "../models/lookup.ts";
import type { ModelSettings, ProviderSettings } from "../models/settings.ts";
import type { Steps } from "../pipelines/pipeline.ts";
import { listEndpoints } from "../pipelines/pipeline.ts";
import type { ModelHashes } from "./launch-request.ts";

const HASH_LENGTH = 16;

function hashEntries<Entry extends object>(
  entries: Record<string, Entry>,
  select: (entry: Entry) => object = (entry) => entry,
): Record<string, string> {
  return Object.fromEntries(
    Object.entries(entries).map(([name, entry]) => [name, contentHash(select(entry)).slice(0, HASH_LENGTH)]),
  );
}

/** Limits and timeouts are left out, since each server has its own. */
function selectRouting({ protocol, base_url, base_url_env, api_key_env, local }: ProviderSettings): object {
  return { protocol, base_url, base_url_env, api_key_env, local };
}

export function hashModelSettings({ providers, facts, prices }: ModelSettings): ModelHashes {
  return { providers: hashEntries(providers, selectRouting), facts: hashEntries(facts), prices: hashEntries(prices) };
}

/** Refuses a launch whose sender defines a provider or model of `steps` otherwise than the server's `models` do. */
export function assertSameModels(sent: ModelHashes, steps: Steps, models: ModelSettings): void {
  const own = hashModelSettings(models);
  for (const endpoint of listEndpoints(steps)) {
    const { provider, model } = endpoint;
    const isDifferent = (table: "facts" | "prices"): boolean =>
      lookUpModel(sent[table], provider, model) !== lookUpModel(own[table], provider, model);
    const difference =
      (sent.providers[provider] !== own.providers[provider] &&
        `Provider ${provider} has another address or key variable on the server than in your providers.yaml`) ||
      (isDifferent("facts") && `${provider}/${model} has another entry on the server than in your models.yaml`) ||
      (isDifferent("prices") && `${provider}/${model} has another price on the server than in your prices.yaml`);
    if (!difference) continue;
    throw new BadInputError(
      `${difference}; publish yours with \`plumbline config push\`, take the server's with \`plumbline config pull\`, or use another --data`,
    );
  }
}
