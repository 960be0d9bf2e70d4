import { basename, join } from "node:path";
import { z } from "zod";
import { readSource } from "../shared/config-files/disk.ts";
import { filesIn } from "../shared/config-files/folder.ts";
import { parseYaml } from "../shared/config-files/yaml-file.ts";
import { BadInputError } from "../shared/errors.ts";
import { Limits } from "../shared/models/settings.ts";

const httpsUrl = z.url({ protocol: /^https$/, error: "must be an https address" });
const emails = z.array(z.email()).default([]);

const CognitoSignIn = z.strictObject({
  type: z.literal("cognito"),
  admin_email: z.email(),
  require_mfa: z.boolean().default(false),
  mcp_callback_urls: z.array(z.url()).min(1).default(["http://localhost:8787/callback"]),
});
export type CognitoSignIn = z.infer<typeof CognitoSignIn>;

const OidcSignIn = z.strictObject({
  type: z.literal("oidc"),
  issuer: httpsUrl,
  client_ids: z.array(z.string().regex(/^[^,\s]+$/)).min(1),
  /** Needed when the token endpoint is not on the issuer's own origin. */
  token_endpoint: httpsUrl.optional(),
});
export type OidcSignIn = z.infer<typeof OidcSignIn>;

const Nightly = z.strictObject({
  at: z.iso.time({ precision: -1, error: "must be HH:MM" }).default("04:00"),
  time_zone: z.string().refine(isTimeZone, "must be an IANA time zone, such as Europe/Berlin").default("UTC"),
  /** None means all. */
  datasets: z.array(z.string().min(1)).default([]),
  max_cost_usd: z.number().positive(),
  batch: z.boolean().default(false),
  report_emails: emails,
  webhook: z.boolean("must be true or false; put the address in the secret, as NIGHTLY_WEBHOOK_URL").default(false),
});
export type Nightly = z.infer<typeof Nightly>;

const Domain = z.strictObject({
  name: z.hostname(),
  certificate_arn: z.string().regex(/^arn:aws:acm:us-east-1:/, "CloudFront needs an ACM certificate in us-east-1"),
  hosted_zone: z.strictObject({ id: z.string(), name: z.hostname() }).optional(),
});
export type Domain = z.infer<typeof Domain>;

const Vpc = z.strictObject({
  subnet_ids: z.array(z.string().startsWith("subnet-")).min(1),
  security_group_ids: z.array(z.string().startsWith("sg-")).min(1),
});
export type Vpc = z.infer<typeof Vpc>;

const AddressName = z.string().regex(/^[A-Z][A-Z0-9_]*$/);

// The template is readable by many, so it may hold nothing that looks like a key.
const Address = z
  .url({ protocol: /^https?$/, abort: true, error: "must be an http or https address; keys belong in the secret" })
  .refine((address) => {
    const { username, password, search } = new URL(address);
    return !username && !password && !search;
  }, "must have no password or query; put such an address in the secret");

/** One deployment: `config/environments/<name>.yaml`. */
export const Environment = z.strictObject({
  account: z
    .string()
    .regex(/^\d{12}$/, "must be 12 digits")
    .optional(),
  region: z
    .string()
    .regex(/^[a-z]{2}-[a-z]+-\d$/, "must be a region, such as eu-west-1")
    .optional(),
  sign_in: z.discriminatedUnion("type", [CognitoSignIn, OidcSignIn]),
  retain_data: z.boolean().default(true),
  log_retention_days: z.literal([1, 3, 5, 7, 14, 30, 60, 90, 180, 365]).default(30),
  max_executions_per_launch: z.int().positive().default(100),
  max_workers: z.int().min(2).max(1000).default(50),
  provider_limits: z.record(z.string(), Limits).default({}),
  addresses: z
    .record(AddressName, Address)
    .refine((addresses) => !addresses.NIGHTLY_WEBHOOK_URL, {
      path: ["NIGHTLY_WEBHOOK_URL"],
      error: "whoever has this address can post to it; put it in the secret",
    })
    .default({}),
  bedrock_models: z.array(z.string().regex(/^[\w.:*-]+$/, "must be a model id; * is a wildcard")).default(["*"]),
  alarm_emails: emails,
  dashboard: z.boolean().default(false),
  nightly: Nightly.optional(),
  domain: Domain.optional(),
  vpc: Vpc.optional(),
});
export type Environment = z.infer<typeof Environment>;

function isTimeZone(timeZone: string): boolean {
  return timeZone === "UTC" || (timeZone.includes("/") && canFormatIn(timeZone));
}

function canFormatIn(timeZone: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat("en", { timeZone }));
  } catch {
    return false;
  }
}

export function readEnvironment(path: string): Environment {
  return parseYaml(readSource(path), Environment).value;
}

/** The environments in a config folder by name: all of them, or just `only`. */
export function readEnvironments(configDirectory: string, only?: string): Map<string, Environment> {
  const folder = join(configDirectory, "environments");
  const files = [...filesIn(folder, ".yaml").values()].map((path) => ({ name: basename(path, ".yaml"), path }));
  const chosen = files.filter(({ name }) => only === undefined || name === only);
  if (chosen.length === 0) {
    const known = files.map(({ name }) => name).join(", ") || "none";
    throw new BadInputError(`${folder} has no ${only ?? "<name>"}.yaml; add it, or choose from: ${known}`);
  }
  const misnamed = chosen.find(({ name }) => !/^[a-z][a-z0-9-]{0,29}$/.test(name));
  if (misnamed)
    throw new BadInputError(`${misnamed.path}: rename it to at most 30 lowercase letters, digits or hyphens`);
  return new Map(chosen.map(({ name, path }) => [name, readEnvironment(path)]));
}
