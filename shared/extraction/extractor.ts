import { z } from "zod";
import { RequestLayout } from "../config/agent.ts";

export const NormaliserName = z.enum([
  "alphanumeric",
  "arrows",
  "cmd_wrapper",
  "defanged",
  "file_name",
  "path",
  "registry_hives",
]);
export type NormaliserName = z.infer<typeof NormaliserName>;

export const TEMPLATE_FIELD = /\{([^{}]+)\}/g;

/** A field's name, or a template such as `{parent} -> {child}`. */
const Form = z
  .string()
  .min(1)
  .refine((form) => !/[{}]/.test(form.replace(TEMPLATE_FIELD, "")), "write each field of a template as {name}");

const Phrase = z.string().trim().min(1);

/** What makes two items the same item. Spacing and typographic quotes never matter. */
export const Identity = z.strictObject({
  /** The first form that an item fills is its name. A label may use any that it fills. */
  forms: z.array(Form).min(1).default(["value"]),
  normalise: z.array(NormaliserName).default([]),
  /** Each gives a short name, which matches the full one. Two full names never match through it. */
  short_names: z.array(NormaliserName).default([]),
  /** Other words for a word, by that word. */
  synonyms: z.record(Phrase, z.array(Phrase)).default({}),
  case_sensitive: z.boolean().default(false),
  /** An article may give an item as two parts, at most `within` characters apart. */
  parts: z
    .strictObject({
      separator: z.string().min(1),
      within: z.int().positive().optional(),
      optional_suffix: Phrase.optional(),
    })
    .optional(),
});
export type Identity = z.infer<typeof Identity>;

/** How an extractor's replies are read and scored. */
export const Extractor = z.object({
  agent: z.string().regex(/^\w[\w.-]{0,99}$/, "name the agent as its prompt file is named, without .md"),
  aliases: z.array(z.string()).default([]),
  contract: z.string().optional(),
  output_keys: z.array(z.string().min(1)).min(1),
  identity: Identity.prefault({}),
});
export type Extractor = z.infer<typeof Extractor>;

/** A file in `config/extractors/`, named after its dataset. */
export const ExtractorFile = z.strictObject({ ...Extractor.shape, layout: RequestLayout.optional() });
export type ExtractorFile = z.infer<typeof ExtractorFile>;
