// A server makes calls with its own environment, so a command whose environment disagrees with it is refused.
import { unique } from "../shared/collections.ts";
import { BadInputError } from "../shared/errors.ts";
import { readVariable } from "../shared/providers/environment.ts";
import { findMismatches, type VariableDigests } from "../shared/providers/variable-digest.ts";
import type { LaunchRequest } from "../shared/runs/launch-request.ts";
import { read } from "./client.ts";
import type { Connection } from "./connection.ts";

function createMismatchError(variables: { name: string; digest: string | null }[]): BadInputError {
  const mismatches = variables.map(({ name, digest }) =>
    digest === null ? `${name} is set here but not on the server` : `${name} has another value on the server`,
  );
  return new BadInputError(
    `${unique(mismatches).join("; ")}. Calls use the environment of the server (--server, or the process that holds ` +
      "--data): restart it with your value, or use another --data, or unset yours to accept the server's",
  );
}

function assertNoMismatch(digests: VariableDigests): void {
  const mismatches = findMismatches(digests, process.env);
  if (mismatches.length > 0) throw createMismatchError(mismatches);
}

export async function assertLaunchEnvironment({ api, isEmbedded }: Connection, json: LaunchRequest): Promise<void> {
  if (isEmbedded) return;
  const digests = await read(api.plan.variables.$post({ json })).catch((error: Error) => {
    // The plan fails on a required variable that the server lacks, and would ask this command to set it.
    const [, name = ""] = /^(\w+) is not set;/.exec(error.message) ?? [];
    throw readVariable(process.env, name) ? createMismatchError([{ name, digest: null }]) : error;
  });
  assertNoMismatch(digests);
}

export async function assertResumeEnvironment({ api, isEmbedded }: Connection, runId: number): Promise<void> {
  if (!isEmbedded) assertNoMismatch(await read(api.runs[":id"].variables.$get({ param: { id: String(runId) } })));
}
