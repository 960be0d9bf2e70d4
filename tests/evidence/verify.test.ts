import * as fc from "fast-check";
import { expect, test } from "vitest";
import { BadInputError } from "../../shared/errors.ts";
import { canonicalJson, sealed } from "../../shared/evidence/canonical.ts";
import { verifyBundle } from "../../shared/evidence/verify.ts";
import { parseJson } from "../../shared/extraction/json.ts";
import { articleStack } from "./fixtures.ts";

async function exported() {
  const stack = await articleStack();
  const id = await stack.runOne({ overrides: { provider: "anthropic" } });
  return Promise.all(["false", "true"].map((slim) => stack.get(`/executions/${id}/bundle?slim=${slim}`)));
}

test("any one changed character is a fault, and reordered keys are not", async () => {
  for (const bundle of await exported()) {
    const text = JSON.stringify(bundle);
    expect(verifyBundle(JSON.parse(canonicalJson(bundle)), "sorted").faults).toEqual([]);
    await fc.assert(
      fc.property(fc.nat(text.length - 1), fc.constantFrom("x", "7"), (at, character) => {
        const changed = parseJson(text.slice(0, at) + character + text.slice(at + 1));
        fc.pre(changed !== undefined && JSON.stringify(changed) !== text);
        expect(verifyBundle(changed, "changed").faults).not.toEqual([]);
      }),
      { numRuns: 300 },
    );
  }
});

test("a field that disagrees with the wire is named, even under a fresh hash", async () => {
  const [full, slim] = await exported();
  const edits = [
    [full, "llm_request: its messages", (b) => (b.llm_request.messages[1].content += "!")],
    [slim, "llm_request: its messages", (b) => (b.inputs[0].text += "!")],
    [full, "llm_request.model", (b) => (b.llm_request.model = "other")],
    [full, "llm_request.raw_payload", (b) => (b.llm_request.raw_payload.system = "Other")],
    [slim, "llm_request.parameters", (b) => (b.llm_request.parameters.max_tokens = 1)],
    [full, "llm_response.text_output", (b) => (b.llm_response.text_output += " ")],
    [full, "llm_response.usage", (b) => b.llm_response.usage.output_tokens++],
    [full, "inputs", (b) => (b.inputs[1].text = "Other")],
    [slim, "extraction_context", (b) => b.extraction_context.parsed_result.items.pop()],
    [slim, "workflow.evaluation_score", (b) => (b.workflow.evaluation_score = 0)],
    [full, "attempts.0.finish_reason", (b) => (b.attempts[0].finish_reason = "length")],
  ];
  for (const [bundle, field, edit] of edits) {
    const copy = structuredClone(bundle);
    edit(copy);
    expect(verifyBundle(sealed(copy), "edited").faults[0]).toContain(field);
  }
});

test("what is no bundle is bad input", () => {
  const foreign = { schema_version: "eval_bundle_v1", bundle_id: "1", workflow: {}, integrity: {} };
  const deep = { ...foreign, attempts: JSON.parse("[".repeat(100_000) + "]".repeat(100_000)) };
  for (const content of [null, [], "text", { workflow: {} }, foreign, deep]) {
    expect(() => verifyBundle(content, "a.json")).toThrow(BadInputError);
  }
});
