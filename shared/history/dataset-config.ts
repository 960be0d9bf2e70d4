import type { ConfigContent } from "../config/agent.ts";
import { agentNameOf } from "../datasets/dataset.ts";
import type { Run } from "../runs/run.ts";
import { describeHttpTarget, findHttpTarget } from "../runs/target-identity.ts";
import { getDataset } from "../store/catalog.ts";
import type { Store } from "../store/store.ts";
import { getVersion } from "../store/versions.ts";

/** The part of a run's version that answered its dataset. An edit to another agent leaves this alone. */
export async function getRunConfig(store: Store, run: Run): Promise<ConfigContent> {
  const [{ agents, http_target }, dataset] = await Promise.all([
    getVersion(store, run.config_version),
    getDataset(store, run.dataset_key),
  ]);
  const target = findHttpTarget(dataset);
  // A version of format 1 has no address, and the run's own dataset supplies it.
  if (target) return { agents: {}, http_target: http_target && { ...http_target, ...describeHttpTarget(target) } };
  return { agents: Object.fromEntries(Object.entries(agents).filter(([name]) => name === agentNameOf(dataset))) };
}
