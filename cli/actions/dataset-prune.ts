import { existsSync } from "node:fs";
import { createInterface } from "node:readline/promises";
import { setTimeout as sleep } from "node:timers/promises";
import type { Departed } from "../../shared/catalog/departed.ts";
import { loadConfig } from "../../shared/config-files/load.ts";
import { BadInputError, UnavailableError } from "../../shared/errors.ts";
import { sum } from "../../shared/numbers.ts";
import { type Api, read } from "../client.ts";
import { connect } from "../connection.ts";
import { ExitCode } from "../exit-code.ts";
import type { GlobalOptions } from "../options.ts";
import { notify, print } from "../output.ts";
import { counted } from "./dataset-edit.ts";

const POLL_MS = 200;

interface PruneOptions extends GlobalOptions {
  dataset?: string[];
  yes?: boolean;
  dryRun?: boolean;
}

function describe(datasets: Departed[]): string {
  const lines = datasets.flatMap(({ dataset, cases, runs }) => [
    `${dataset}, in ${counted(runs, "run")}:`,
    ...cases.map(({ case_id, executions }) => `  ${case_id} (${counted(executions, "execution")})`),
  ]);
  return lines.join("\n");
}

function totalOf(datasets: Departed[]): string {
  const cases = datasets.flatMap((each) => each.cases);
  return `${counted(sum(cases.map(({ executions }) => executions)), "execution")} of ${counted(cases.length, "case")}`;
}

/** The holder of --data plans against its own config directory, which may lack cases that this command's still has. */
async function assertAbsentFromConfig(options: PruneOptions, departed: Departed[]): Promise<void> {
  const { catalog } = await loadConfig(options.config);
  for (const { dataset, cases } of departed) {
    const presentIds = new Set(catalog.datasets.find(({ name }) => name === dataset)?.cases.map(({ id }) => id));
    const present = cases.find(({ case_id }) => presentIds.has(case_id));
    if (!present) continue;
    throw new BadInputError(
      `${present.case_id} is still in ${options.config}, but the process that holds ${options.data} reads another ` +
        "config directory; stop that process, or pass its --config",
    );
  }
}

async function confirm(question: string): Promise<boolean> {
  if (!process.stdin.isTTY) throw new BadInputError("There is no terminal to confirm in; give --yes to delete these");
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  // Ctrl-C and Ctrl-D reject, and mean no.
  const answer = await terminal.question(`${question} [y/N] `).catch(() => "");
  terminal.close();
  return /^y(?:es)?$/i.test(answer.trim());
}

async function prune(api: Api, departed: Departed[]): Promise<void> {
  const datasets = departed.map(({ dataset, cases }) => ({ dataset, case_ids: cases.map(({ case_id }) => case_id) }));
  let job = await read(api.prunes.$post({ json: { datasets } }));
  while (job.state === "running") {
    await sleep(POLL_MS);
    job = await read(api.prunes[":id"].$get({ param: { id: String(job.id) } }));
  }
  if (job.state === "failed")
    throw new UnavailableError("The prune stopped part way; see the worker's log, then repeat");
}

export async function pruneHistory(options: PruneOptions): Promise<ExitCode> {
  await using connection = await connect(options);
  const plan = await read(connection.api.prunes.plan.$post({ json: { datasets: options.dataset } }));
  // The wrong --config makes every dataset look gone, so a whole one is deleted only by name.
  const datasets = plan.datasets.filter(({ in_config }) => in_config || options.dataset);
  for (const { dataset } of plan.datasets.filter((each) => !datasets.includes(each))) {
    notify(`${dataset} has left the config altogether; to prune it, give --dataset ${dataset}`);
  }
  const report = (deleted: boolean, text: string): ExitCode => {
    print(options, { deleted, datasets }, () => text);
    return ExitCode.done;
  };
  if (datasets.length === 0) return report(false, "There is nothing to prune.");
  if (!options.server && !connection.sharesConfig && existsSync(options.config))
    await assertAbsentFromConfig(options, datasets);
  if (options.dryRun) return report(false, `${describe(datasets)}\nA prune would delete ${totalOf(datasets)}.`);

  notify(describe(datasets));
  const isConfirmed = options.yes || (await confirm(`Delete ${totalOf(datasets)} for good?`));
  if (!isConfirmed) return report(false, "Nothing was deleted.");
  await prune(connection.api, datasets);
  return report(true, `Deleted ${totalOf(datasets)}.`);
}
