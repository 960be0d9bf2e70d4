import { writeFileSync } from "node:fs";
import { faultAt } from "../../shared/config-files/source.ts";
import { BadInputError, messageOf } from "../../shared/errors.ts";
import { bundleFileName } from "../../shared/evidence/bundle.ts";
import { read } from "../client.ts";
import { connect } from "../connection.ts";
import { ExitCode } from "../exit-code.ts";
import { recordGeneratedFile } from "../generated-files.ts";
import type { GlobalOptions } from "../options.ts";
import { print } from "../output.ts";

export async function exportBundle(
  options: GlobalOptions & { slim?: boolean; out?: string },
  id: string,
): Promise<ExitCode> {
  if (!/^\d+$/.test(id)) throw new BadInputError(`"${id}" is not an execution id; \`plumbline results\` lists them`);
  await using connection = await connect(options);
  const query = { slim: String(options.slim === true) };
  const bundle = await read(connection.api.executions[":id"].bundle.$get({ param: { id }, query }));
  const path = options.out ?? bundleFileName(bundle);
  const shouldWrite = options.out || !options.json;
  try {
    if (shouldWrite) writeFileSync(path, `${JSON.stringify(bundle, null, 2)}\n`);
  } catch (error) {
    throw faultAt(path, `cannot be written (${messageOf(error)}); choose another file with --out`);
  }
  if (shouldWrite) recordGeneratedFile(options, path);
  print(options, bundle, () => path);
  return ExitCode.done;
}
