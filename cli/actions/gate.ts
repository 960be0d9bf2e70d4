import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { baselinePath } from "../../shared/baselines/file.ts";
import { UnavailableError } from "../../shared/errors.ts";
import type { GatePlan } from "../../shared/gates/launch.ts";
import { readPackedBaseline } from "../baseline-file.ts";
import { read } from "../client.ts";
import { connect } from "../connection.ts";
import { assertLaunchEnvironment } from "../environment-check.ts";
import type { ExitCode } from "../exit-code.ts";
import { followGate } from "../follow-gate.ts";
import { type LaunchOptions, requestFromFlags, withLocalState } from "../launch-request.ts";
import { notify, print } from "../output.ts";
import { onInterrupt } from "../progress.ts";
import { fetchReport } from "../run-report.ts";
import { planText, reportText } from "../run-text.ts";
import { checkVerdictOptions, type VerdictOptions, verdictText, writeReports } from "../verdict-output.ts";
import { showPlan } from "./plan.ts";

export interface GateOptions extends LaunchOptions, VerdictOptions {
  baseline?: string;
  dryRun?: boolean;
}

/** You test what you edited: another server is sent the committed file. A local one reads it for itself. */
function baselineToSend({ baseline, server, data }: GateOptions): string | undefined {
  const path = baseline ?? (server && existsSync(baselinePath(data)) ? baselinePath(data) : undefined);
  return path === undefined ? undefined : readPackedBaseline(path);
}

function gatePlanText({ plans, confirmation: { budget, confirm_after, cost_usd } }: GatePlan): string {
  const cost = cost_usd ? ` (about $${cost_usd.toFixed(2)})` : "";
  return (
    `${planText(plans)}\nConfirmation budget: up to ${budget} further replicates${cost}, only for cases that got ` +
    `worse. ${confirm_after} in a row confirm a regression.`
  );
}

export async function runGated(options: GateOptions): Promise<ExitCode> {
  const flags = await requestFromFlags(options);
  const baseline = baselineToSend(options);
  checkVerdictOptions(options);
  if (options.reuse) notify("warning: --reuse is ignored, since the gate always makes fresh calls");
  await using connection = await connect(options);
  const { api } = connection;
  const request = await withLocalState(flags, options, connection);
  await assertLaunchEnvironment(connection, request);
  const json = { ...request, baseline, tolerance: options.tolerance };
  if (options.dryRun) return showPlan(options, await read(api.gates.plan.$post({ json })), gatePlanText);

  const launched = await read(api.gates.$post({ json, header: { "Idempotency-Key": randomUUID() } }));
  using _interrupts = onInterrupt(() => api.gates[":id"].cancel.$post({ param: { id: launched.id } }));
  const { runs, confirmation_runs, report, fault } = await followGate(connection, launched);
  if (!report) throw new UnavailableError(fault ?? undefined);
  writeReports(options, report);
  const results = await fetchReport(api, runs, { asLaunched: true });
  print(
    options,
    { ...results, confirmation_runs, ...report },
    () => `${reportText(results, true)}\n\n${verdictText(report)}`,
  );
  return report.gate.exit_code;
}
