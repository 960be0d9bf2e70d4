/** `strict` favours precision and `broad` favours recall. */
export const BUILTIN_MODELS = ["strict", "broad"] as const;
export type BuiltinModel = (typeof BUILTIN_MODELS)[number];

export const BUILTIN_EXTRACTORS = [
  "cmdline",
  "process_lineage",
  "hunt_queries",
  "registry_artifacts",
  "windows_services",
  "scheduled_tasks",
  "network_indicators",
] as const;
export type BuiltinExtractor = (typeof BUILTIN_EXTRACTORS)[number];
