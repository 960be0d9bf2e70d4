import { z } from "zod";
import { Check } from "../assistant/check.ts";
import { Extractor } from "../extraction/extractor.ts";
import { ModelChoice } from "../models/model.ts";
import { Limits } from "../models/settings.ts";

export const DatasetName = z.string().regex(/^\w[\w.-]{0,99}$/, "use up to 100 letters, digits, dots, - and _");

/** The text (an article, or a prompt) is stored apart, once per hash. An article's id is its URL. */
const CaseBase = z.object({
  id: z.string().min(1).max(2048),
  title: z.string(),
  text_sha256: z.hash("sha256"),
  text_chars: z.int(),
});

export const ExtractionCase = CaseBase.extend({
  expected_count: z.int().nonnegative(),
  /** Null where only the count is labelled. An empty list is a true zero. */
  expected_items: z.array(z.string()).nullable(),
  acceptable_items: z.array(z.object({ value: z.string(), justification: z.string() })),
});
export type ExtractionCase = z.infer<typeof ExtractionCase>;

const Json = z.json();
/** Checked by a refinement, since a recursive schema has no OpenAPI entry. */
const AnyJson = z.unknown().refine((value) => Json.safeParse(value).success, "write a value that JSON can hold");

export const AssistantCase = CaseBase.extend({
  input: AnyJson.optional(),
  reference_answer: z.string().optional(),
  max_tool_errors: z.int().nonnegative().optional(),
  checks: z.array(Check),
  source: z.enum(["config", "api"]),
});
export type AssistantCase = z.infer<typeof AssistantCase>;

export const HttpTarget = z.strictObject({
  type: z.literal("http"),
  /** May hold `${VARIABLE}`, which the server's environment fills. */
  url: z.string().min(1),
  auth: z.strictObject({ header: z.string().default("Authorization"), secret_env: z.string() }).optional(),
  timeout_seconds: z.number().positive().max(840).default(120),
  limits: Limits.optional(),
});
export type HttpTarget = z.infer<typeof HttpTarget>;

export const AssistantTarget = z.discriminatedUnion("type", [
  HttpTarget,
  z.strictObject({ type: z.literal("model"), agent: z.string() }),
]);

export const ExtractionDataset = z.object({
  kind: z.literal("extraction"),
  name: DatasetName,
  extractor: Extractor,
  cases: z.array(ExtractionCase),
  /** Listed in the YAML, but with no article to run on. */
  missing_fixtures: z.array(z.object({ id: z.string(), expected_count: z.int() })),
});
export type ExtractionDataset = z.infer<typeof ExtractionDataset>;

export const AssistantDataset = z.object({
  kind: z.literal("assistant"),
  name: DatasetName,
  target: AssistantTarget,
  judge: ModelChoice.optional(),
  cases: z.array(AssistantCase),
});
export type AssistantDataset = z.infer<typeof AssistantDataset>;

export const Dataset = z.discriminatedUnion("kind", [ExtractionDataset, AssistantDataset]);
export type Dataset = z.infer<typeof Dataset>;
export type Case = ExtractionCase | AssistantCase;

/** The configured agent that answers a dataset's cases; null for a team's own agent behind HTTP. */
export function agentNameOf(dataset: Dataset): string | null {
  if (dataset.kind === "extraction") return dataset.extractor.agent;
  return dataset.target.type === "model" ? dataset.target.agent : null;
}
