import { randomUUID } from "node:crypto";
import { BadInputError } from "../../shared/errors.ts";
import { read } from "../client.ts";
import { connect } from "../connection.ts";
import { assertLaunchEnvironment } from "../environment-check.ts";
import type { ExitCode } from "../exit-code.ts";
import { requestFromFlags, withLocalState } from "../launch-request.ts";
import { cancelOnInterrupt } from "../progress.ts";
import { planText } from "../run-text.ts";
import type { GateOptions } from "./gate.ts";
import { showPlan } from "./plan.ts";
import { followAndPrint } from "./run-control.ts";

const GATE_FLAGS = ["baseline", "report", "tolerance"] as const;

export async function run(options: GateOptions & { gate?: boolean }): Promise<ExitCode> {
  if (options.gate) return (await import("./gate.ts")).runGated(options);
  const stray = GATE_FLAGS.find((flag) => options[flag] !== undefined);
  if (stray) throw new BadInputError(`--${stray} is for the gate; add --gate`);

  const flags = await requestFromFlags(options);
  await using connection = await connect(options);
  const { api } = connection;
  const json = await withLocalState(flags, options, connection);
  await assertLaunchEnvironment(connection, json);
  if (options.dryRun) return showPlan(options, await read(api.plan.$post({ json })), ({ plans }) => planText(plans));

  const { runs } = await read(api.runs.$post({ json }, { headers: { "Idempotency-Key": randomUUID() } }));
  using _interrupts = cancelOnInterrupt(connection, runs);
  return await followAndPrint(options, connection, runs);
}
