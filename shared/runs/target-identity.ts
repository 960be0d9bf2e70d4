import type { TargetConfig } from "../config/agent.ts";
import type { Dataset, HttpTarget } from "../datasets/dataset.ts";
import { sha256 } from "../hash.ts";
import type { Steps } from "../pipelines/pipeline.ts";
import { listEndpoints } from "../pipelines/pipeline.ts";
import { type Environment, readVariable } from "../providers/environment.ts";
import { isSecretName, redactUrl } from "../secrets/detect.ts";

/** Tells addresses apart, and is too short to confirm a guess at a key inside one. */
const ADDRESS_HASH_LENGTH = 8;

export function findHttpTarget(dataset: Dataset): HttpTarget | undefined {
  return dataset.kind === "assistant" && dataset.target.type === "http" ? dataset.target : undefined;
}

/** What the dataset's own file says about which agent answers. */
export function describeHttpTarget({ url, auth }: HttpTarget): Pick<TargetConfig, "url" | "secret_env"> {
  return { url: redactUrl(url), ...(auth && { secret_env: auth.secret_env }) };
}

function isInOrigin(url: string, offset: number): boolean {
  const [start = "", origin = ""] = /^(?:\w+:\/\/)?(?:[^/?#]*@)?(?=([^/?#]*))/.exec(url) ?? [];
  return offset >= start.length && offset < start.length + origin.length;
}

/**
 * Identifies the address where `describeHttpTarget` does not. A rotated key is not another agent, and neither is the
 * port of the variable that `EPHEMERAL_ADDRESS_VARIABLE` names, which changes at each start.
 */
export function hashTargetAddress(dataset: Dataset, env: Environment): string | undefined {
  const target = findHttpTarget(dataset);
  if (!target) return undefined;
  const address = target.url.replace(/\$\{(\w+)\}/g, (placeholder, name: string, offset: number) => {
    const isKey = isSecretName(name) && !isInOrigin(target.url, offset);
    return isKey || name === env.EPHEMERAL_ADDRESS_VARIABLE ? placeholder : (readVariable(env, name) ?? "");
  });
  return address === redactUrl(target.url) ? undefined : sha256(address).slice(0, ADDRESS_HASH_LENGTH);
}

/** Why a run that was planned for `plannedHash` cannot go on in `env`; null when the address is the same. */
export function findAddressChange(dataset: Dataset, env: Environment, plannedHash: string | undefined): string | null {
  if (plannedHash === undefined || plannedHash === hashTargetAddress(dataset, env)) return null;
  const url = redactUrl(findHttpTarget(dataset)?.url ?? "");
  return `target.url (${url}) now resolves to another address than at the launch; restore the variable, or launch a new run`;
}

/** Identifies where a run's provider and judge calls go. An HTTP target's address has `hashTargetAddress`. */
export function hashProviderAddresses(steps: Steps): string {
  const urls = listEndpoints(steps).flatMap(({ protocol, url }) => (protocol === "http-target" ? [] : url));
  return sha256(JSON.stringify(urls)).slice(0, ADDRESS_HASH_LENGTH);
}

/** Why a run that was planned for `plannedHash` cannot go on with these `steps`; null when it can. */
export function findProviderChange(steps: Steps, plannedHash: string | undefined): string | null {
  if (plannedHash === undefined || plannedHash === hashProviderAddresses(steps)) return null;
  return "A provider's address is not the one of the launch; restore its base_url or variable, or launch a new run";
}
