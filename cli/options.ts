import { type Command, InvalidArgumentError } from "commander";
import type { ExitCode } from "./exit-code.ts";

export interface GlobalOptions {
  config: string;
  data: string;
  server?: string;
  json?: boolean;
}

export const DEFAULT_CONFIG_DIR = "./config";

/** Only the default folder may be missing: a mistyped `--config` must not quietly run the shipped datasets. */
export function folderOptions({ config }: GlobalOptions): { mayBeMissing: boolean } {
  return { mayBeMissing: config === DEFAULT_CONFIG_DIR };
}

export function collect(value: string, previous: string[] = []): string[] {
  return [...previous, value];
}

export function parseNumber(value: string): number {
  if (value.trim() === "" || !Number.isFinite(Number(value))) throw new InvalidArgumentError("Give a number.");
  return Number(value);
}

/**
 * Loads a command's code only when it runs, so that `--help` and light commands never pay for the stack.
 * The action gets every option, global ones included, then its arguments.
 */
export function lazyAction<Options extends GlobalOptions, Arguments extends unknown[]>(
  load: () => Promise<(options: Options, ...args: Arguments) => Promise<ExitCode>>,
): (this: Command) => Promise<void> {
  return async function run() {
    const action = await load();
    process.exitCode = await action(this.optsWithGlobals() as Options, ...(this.processedArgs as Arguments));
  };
}
