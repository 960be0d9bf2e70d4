import type { ModelSettings, Price } from "./settings.ts";

const BEDROCK_REGION_PREFIX = /^(?:us|us-gov|eu|apac|jp|au|ca|global)\.(?=[a-z0-9]+\.)/;
const SNAPSHOT_SUFFIX = /(?:-\d{4}-\d{2}-\d{2}|-\d{8}(?:-v\d+(?::\d+)?)?|-v1(?::0)?|-latest)$/;

/**
 * A model's entry in a table keyed `provider/model`. An exact entry wins; otherwise a Bedrock region prefix and then a
 * snapshot date are dropped. Nothing matches by prefix: `gpt-4o-mini` must never be billed as `gpt-4o`.
 */
export function lookUpModel<Entry>(table: Record<string, Entry>, provider: string, model: string): Entry | undefined {
  const names = [model, model.replace(BEDROCK_REGION_PREFIX, "")];
  return names
    .flatMap((name) => [name, name.replace(SNAPSHOT_SUFFIX, "")])
    .map((name) => table[`${provider}/${name}`])
    .find((entry) => entry !== undefined);
}

/** Null when the price is unknown. A provider on the team's own hardware is free. */
export function findModelPrice({ providers, prices }: ModelSettings, provider: string, model: string): Price | null {
  const settings = providers[provider];
  if (settings?.local || settings?.protocol === "builtin") return { input: 0, output: 0 };
  return lookUpModel(prices, provider, model) ?? null;
}
