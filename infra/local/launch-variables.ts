import { type Environment, readVariable } from "../../shared/providers/environment.ts";
import type { VariableSelector } from "../../shared/runs/launch-variables.ts";

/** What the example assistant reads when the stack serves it. */
function listExampleVariables(env: Environment): string[] {
  if (readVariable(env, "EXAMPLE_ASSISTANT_URL")) return [];
  const hasModel = readVariable(env, "EXAMPLE_ASSISTANT_MODEL");
  return ["EXAMPLE_ASSISTANT_MODEL", ...(hasModel ? ["OPENAI_BASE_URL", "OPENAI_API_KEY"] : [])];
}

/** A local server's only caller is the machine's user, so keys are compared, and so is a key inside an address. */
export function createVariableSelector(env: Environment): VariableSelector {
  return (variables) => {
    const usesExample = variables.some(({ name }) => name === "EXAMPLE_ASSISTANT_URL");
    return [
      ...variables.map((variable) => (variable.kind === "address" ? { ...variable, kind: "key" as const } : variable)),
      ...(usesExample ? listExampleVariables(env) : []).map((name) => ({ name, kind: "key" as const })),
    ];
  };
}
