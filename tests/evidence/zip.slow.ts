import { createHash } from "node:crypto";
import { strFromU8, unzipSync } from "fflate";
import { expect, onTestFinished, test, vi } from "vitest";
import { runExport } from "../../shared/evidence/export.ts";
import { verifyBundle } from "../../shared/evidence/verify.ts";
import { findExport, saveExport } from "../../shared/store/exports.ts";
import { articleStack, OPENAI, REPLY, TEXT } from "./fixtures.ts";

const QUERY = "?subagent=cmdline&config_version=1";
const ZIP = `/api/evaluations/evals/export-bundles-by-config-version${QUERY}`;

async function filesOf(response) {
  const files = Object.entries(unzipSync(new Uint8Array(await response.arrayBuffer())));
  return Object.fromEntries(files.map(([name, bytes]) => [name, JSON.parse(strFromU8(bytes))]));
}

function stackOf(options) {
  return articleStack({ files: { "agents.yaml": "defaults: { provider: openai, model: gpt-4o }\n" }, ...options });
}

test("a small zip comes in the reply, and each slim bundle verifies on its own", async () => {
  const reply = ({ text }) => (text.includes("Refuse this") ? { text: "No.", finish: "refusal" } : REPLY);
  const stack = await stackOf({ texts: [TEXT, `${TEXT} Again.`, `${TEXT} Refuse this.`], reply });
  expect((await fetch(stack.url + ZIP)).status).toBe(404);
  await stack.run({});

  const response = await fetch(`${stack.url}${ZIP}&slim=true`, { redirect: "manual" });
  expect(response.headers.get("content-disposition")).toContain('"eval_bundles_v1_cmdline_slim.zip"');
  const { "_prompts.json": shared, ...bundles } = await filesOf(response);
  expect(Object.keys(bundles)).toHaveLength(2);
  for (const [name, bundle] of Object.entries(bundles)) {
    const { text, _slim_ref, sha256 } = bundle.inputs[1];
    expect(name).toBe(`article_${bundle.workflow.article_id}_${bundle.workflow.execution_id}.json`);
    expect([text, shared.prompts[_slim_ref].sha256]).toEqual([null, sha256]);
    expect(verifyBundle(bundle, name).faults).toEqual([]);
  }
  expect(Object.keys(await filesOf(await fetch(`${stack.url}${ZIP}&include_failed=true`)))).toHaveLength(3);
});

test("a zip too large for a reply goes through the bucket in parts, by redirects alone", async () => {
  const noise = createHash("shake256", { outputLength: 300_000 }).update("seed").digest("base64");
  const stack = await stackOf({ texts: [`${TEXT} ${noise}`] });
  await stack.run({ replicates: 11 });

  const response = await fetch(stack.url + ZIP);
  expect(response.redirected).toBe(true);
  expect(Number(response.headers.get("content-length"))).toBeGreaterThan(9_000_000);
  expect(response.headers.get("content-disposition")).toContain('"eval_bundles_v1_cmdline.zip"');
  const bundles = Object.values(await filesOf(response));
  expect(bundles).toHaveLength(11);
  expect(verifyBundle(bundles.at(-1), "last").faults).toEqual([]);
});

test("a link is made once, made again after a failure, and removed when its time is up", async () => {
  const stack = await stackOf();
  const { services } = stack;
  await stack.run(OPENAI);
  const fault = vi.spyOn(services.bucket, "getRecord").mockRejectedValueOnce(new Error("S3 is down"));
  onTestFinished(() => fault.mockRestore());
  const link = () => stack.get(`/evals/export-link${QUERY}`);

  expect(await link()).toMatchObject({ state: "failed", download_url: null });
  const { id, download_url } = await link();
  expect((await link()).id).toBe(id);
  expect(fault).toHaveBeenCalledTimes(2);
  expect(Object.keys(await filesOf(await fetch(download_url)))).toHaveLength(1);

  await saveExport(services, { ...(await findExport(services, id)), started_at: 0 });
  await runExport(services, id);
  expect((await fetch(download_url)).status).toBe(404);
  expect((await stack.call("GET", `/exports/${id}`)).status).toBe(404);
});
