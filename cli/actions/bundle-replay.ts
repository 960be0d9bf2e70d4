import { serveExampleAssistant } from "../../infra/local/example-assistant.ts";
import type { Overrides } from "../../shared/config/overrides.ts";
import { loadConfig } from "../../shared/config-files/load.ts";
import { faultAt } from "../../shared/config-files/source.ts";
import { findEntry, namesOf } from "../../shared/datasets/names.ts";
import { BadInputError } from "../../shared/errors.ts";
import type { Bundle } from "../../shared/evidence/bundle.ts";
import { type LocalSetup, type Outcome, type Replay, replayBundle } from "../../shared/evidence/replay.ts";
import { findHttpTarget } from "../../shared/runs/target-identity.ts";
import { findConfiguredSecrets } from "../../shared/secrets/configured.ts";
import { ExitCode } from "../exit-code.ts";
import { type LaunchOptions, requestFromFlags } from "../launch-request.ts";
import { folderOptions } from "../options.ts";
import { print } from "../output.ts";
import { verifyFile } from "./bundle-verify.ts";

async function overridesOf(options: LaunchOptions, { workflow, dataset_snapshot }: Bundle): Promise<Overrides> {
  const overridePrompt = options.overridePrompt?.map((flag) =>
    flag.includes("=") ? flag : `${workflow.agent_name}=${flag}`,
  );
  const { overrides = {} } = await requestFromFlags({ ...options, overridePrompt });
  const names = namesOf(dataset_snapshot);
  // An HTTP target names its own prompts.
  if (!overrides.prompts || names.agent === null) return overrides;
  const prompts = Object.entries(overrides.prompts).map(([name, prompt]) => {
    if (findEntry({ datasets: [names] }, name)) return [names.agent, prompt];
    throw new BadInputError(`--override-prompt: this bundle is of ${names.agent}, not of ${name}`);
  });
  if (prompts.length > 1) throw new BadInputError(`--override-prompt: ${names.agent} is named twice; keep one`);
  return { ...overrides, prompts: Object.fromEntries(prompts) };
}

async function localSetup(options: LaunchOptions, bundle: Bundle, cleanup: AsyncDisposableStack): Promise<LocalSetup> {
  const { catalog } = await loadConfig(options.config, folderOptions(options));
  const { models, datasets } = catalog;
  const targets = datasets.flatMap((each) => (each.kind === "assistant" ? [each.target] : []));
  const secrets = findConfiguredSecrets({ ...models, targets }, process.env);
  if (bundle.config_snapshot.agent) return { models, env: process.env, secrets };
  const dataset = datasets.find(({ name }) => name === bundle.dataset_snapshot.name);
  const httpTarget = dataset && findHttpTarget(dataset);
  const example = cleanup.adopt(await serveExampleAssistant(process.env), (each) => each.stop());
  return { models, env: { ...example.env, ...process.env }, httpTarget, secrets };
}

function outcomeText({ provider, model, status, failure, ...scores }: Outcome): string {
  const { actual_count, expected_count, f1, checks } = scores;
  const figures = [
    typeof actual_count === "number" && `${actual_count} found, ${expected_count} expected`,
    typeof f1 === "number" && `F1 ${f1.toFixed(2)}`,
    checks && `${checks.filter(({ passed }) => passed).length} of ${checks.length} checks passed`,
  ].filter(Boolean);
  const result = failure ? `failed (${failure.reason}): ${failure.message}` : figures.join(", ") || status;
  return `${provider}/${model}: ${result}`;
}

function itemLines({ added, removed, unchanged }: NonNullable<Replay["items"]>): string[] {
  const counts = `Items: ${added.length} added, ${removed.length} removed, ${unchanged.length} unchanged`;
  return [counts, ...added.map((item) => `+ ${item}`), ...removed.map((item) => `- ${item}`)];
}

function answerLines({ original, replay }: Replay): string[] {
  if (replay.answer === null) return [];
  const before = new Map(original.checks?.map(({ name, passed }) => [name, passed]));
  const changed = replay.checks?.filter(({ name, passed }) => before.get(name) !== passed) ?? [];
  return [
    ...changed.map(({ name, passed, hint }) => (passed ? `+ ${name} now passes` : `- ${name} now fails: ${hint}`)),
    ...(replay.answer === original.answer ? ["The answer is the same."] : ["The new answer:", replay.answer]),
  ];
}

function replayText(result: Replay): string {
  return [
    `Execution ${result.execution_id}, sent again ${result.same_request ? "byte for byte" : "with changes"}`,
    `Before  ${outcomeText(result.original)}`,
    `Now     ${outcomeText(result.replay)}`,
    ...(result.items ? itemLines(result.items) : answerLines(result)),
  ].join("\n");
}

export async function replay(options: LaunchOptions, path: string): Promise<ExitCode> {
  const { bundle, faults } = verifyFile(path);
  if (!bundle) throw faultAt(path, `does not verify (${faults[0]}); export it again`);
  const overrides = await overridesOf(options, bundle);
  await using cleanup = new AsyncDisposableStack();
  const result = await replayBundle(bundle, overrides, await localSetup(options, bundle, cleanup));
  print(options, result, () => replayText(result));
  return result.replay.failure ? ExitCode.executionFailed : ExitCode.done;
}
