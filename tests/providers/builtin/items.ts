import { extractWithRules } from "../../../shared/providers/builtin/extract.ts";
import type { BuiltinModel } from "../../../shared/providers/builtin/kinds.ts";

export function itemsOf(extractor: string, model: BuiltinModel, article: string): Record<string, unknown>[] {
  return Object.values(extractWithRules(extractor, model, article))[0];
}

export function valuesOf(extractor: string, model: BuiltinModel, article: string): unknown[] {
  return itemsOf(extractor, model, article).map((item) => item.value ?? item.task_name);
}
