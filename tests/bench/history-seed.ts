import pMap from "p-map";
import { type Execution, unstartedExecution } from "../../shared/runs/execution.ts";
import { finishRun } from "../../shared/runs/finish.ts";
import type { Run } from "../../shared/runs/run.ts";
import type { Services } from "../../shared/services.ts";
import { replaceExecution } from "../../shared/store/executions.ts";
import { createRun, indexRun } from "../../shared/store/runs.ts";
import { takeIds } from "../../shared/store/store.ts";
import { getVersion, saveVersion } from "../../shared/store/versions.ts";

/** Stores a copy of a finished run under a new config version, as its workers would have, apart from the calls' bytes. */
export async function copyRun(services: Services, model: Run, executions: Execution[]) {
  const id = await takeIds(services, "run");
  const { agents } = await getVersion(services, model.config_version);
  const edited = Object.entries(agents).map(([name, agent]) => [
    name,
    { ...agent, prompt: { ...agent.prompt, user: `Edit ${id}` } },
  ]);
  const run = await createRun(services, {
    ...model,
    id,
    config_version: await saveVersion(services, { agents: Object.fromEntries(edited) }),
    first_execution_id: await takeIds(services, "execution", model.total),
    state: "running",
    summary_key: null,
  });
  await indexRun(services, run);
  const store = ({ case_id, replicate, ...execution }: Execution, index: number) => {
    const before = unstartedExecution(run, run.first_execution_id + index, { case_id, replicate });
    const { execution_id, run_id, config_version } = before;
    return replaceExecution(services, before, {
      ...before,
      ...execution,
      execution_id,
      run_id,
      config_version,
      replies: [],
    });
  };
  await pMap(executions, store, { concurrency: 32 });
  await finishRun(services, run);
}
