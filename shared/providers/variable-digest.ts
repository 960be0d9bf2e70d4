// Lets a command compare its environment with a server's. The server sends salted digests, and the command sends nothing.
import { createHmac } from "node:crypto";
import { z } from "zod";
import { contentHash } from "../hash.ts";
import { redactUrl } from "../secrets/detect.ts";
import { Settings } from "../settings.ts";
import { type Environment, readVariable } from "./environment.ts";

export const LaunchVariable = z.object({
  name: z.string(),
  kind: z
    .enum(["address", "key", "limits"])
    .describe("An address is whatever decides who answers. Keys and limits belong to the server's account."),
  provider: z.string().optional().describe("For limits, the only entry that is compared."),
  superseded_by: z.string().optional().describe("This variable has no effect where that one is set."),
  server_name: z.string().optional().describe("The variable that gives this setting on the server, if not `name`."),
});
export type LaunchVariable = z.infer<typeof LaunchVariable>;

export const VariableDigests = z.object({
  salt: z.string(),
  variables: z.array(LaunchVariable.extend({ digest: z.string().nullable().describe("Null when it is not set.") })),
});
export type VariableDigests = z.infer<typeof VariableDigests>;

function getComparedValue({ kind, provider = "" }: LaunchVariable, value: string): string | undefined {
  // A key inside an address must not be testable through the address's digest.
  if (kind === "address") return redactUrl(value);
  if (kind === "key") return value;
  const parsed = Settings.shape.PROVIDER_LIMITS.safeParse(value);
  if (!parsed.success) return value;
  const limits = parsed.data[provider];
  return limits && contentHash(limits);
}

function computeDigest(variable: LaunchVariable, value: string | undefined, salt: string): string | null {
  const compared = value && getComparedValue(variable, value);
  return compared ? createHmac("sha256", salt).update(`${variable.name}=${compared}`).digest("hex") : null;
}

/** The server's side. */
export function digestVariables(variables: LaunchVariable[], env: Environment, salt: string): VariableDigests {
  const digests = variables.map((variable) => {
    const value = readVariable(env, variable.server_name ?? variable.name);
    return { ...variable, digest: computeDigest(variable, value, salt) };
  });
  return { salt, variables: digests };
}

/** The command's side: the variables that `env` sets, and that the server lacks or has with another value. */
export function findMismatches({ salt, variables }: VariableDigests, env: Environment): VariableDigests["variables"] {
  return variables.filter((variable) => {
    if (readVariable(env, variable.superseded_by)) return false;
    const digest = computeDigest(variable, readVariable(env, variable.name), salt);
    return digest !== null && digest !== variable.digest;
  });
}
