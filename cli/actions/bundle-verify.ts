import { readSource } from "../../shared/config-files/disk.ts";
import { faultAt, MEGABYTE } from "../../shared/config-files/source.ts";
import type { Bundle } from "../../shared/evidence/bundle.ts";
import { type Verification, verifyBundle } from "../../shared/evidence/verify.ts";
import { parseJson } from "../../shared/extraction/json.ts";
import { ExitCode } from "../exit-code.ts";
import type { GlobalOptions } from "../options.ts";
import { print } from "../output.ts";

const MAX_BUNDLE_BYTES = 256 * MEGABYTE;

export function verifyFile(path: string): Verification {
  if (/\.zip$/i.test(path)) throw faultAt(path, "is a zip; unpack it, and name one of its bundles");
  const content = parseJson(readSource(path, MAX_BUNDLE_BYTES).text);
  if (content === undefined) throw faultAt(path, "not valid JSON, so not a bundle; export it again");
  return verifyBundle(content, path);
}

function verifiedText(path: string, { workflow, llm_request: request, integrity }: Bundle): string {
  return [
    `${path} is intact: execution ${workflow.execution_id} of ${workflow.agent_name}.`,
    `Bundle   sha256 ${integrity.bundle_sha256}`,
    request ? `Request  sha256 ${request.wire_sha256}, to ${request.provider_url}` : "No call was made.",
  ].join("\n");
}

export async function verify(options: GlobalOptions, path: string): Promise<ExitCode> {
  const { faults, bundle } = verifyFile(path);
  const report = {
    file: path,
    verified: bundle !== null,
    faults,
    bundle_sha256: bundle?.integrity.bundle_sha256 ?? null,
    request_sha256: bundle?.llm_request?.wire_sha256 ?? null,
  };
  const faultText = (): string => [`${path} does not verify:`, ...faults.map((fault) => `  ${fault}`)].join("\n");
  print(options, report, () => (bundle ? verifiedText(path, bundle) : faultText()));
  return bundle ? ExitCode.done : ExitCode.faultFound;
}
