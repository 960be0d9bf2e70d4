import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { request } from "undici";
import { expect, test } from "vitest";
import { createApi } from "../../functions/api/app.ts";
import { reportStack, urlOf } from "../support/reports.ts";

test("the local server refuses a foreign Host or Origin", async () => {
  const { stack } = await reportStack(1);
  const status = async (headers) => (await request(`${stack.url}/api/evaluations/datasets`, { headers })).statusCode;
  expect(await status({ origin: stack.url })).toBe(200);
  expect(await status({ host: `localhost:${new URL(stack.url).port}` })).toBe(200);
  for (const headers of [
    { host: "evil.example" },
    { origin: "https://evil.example" },
    { origin: "http://127.0.0.1:1" },
    { origin: "null" },
  ]) {
    expect(await status(headers)).toBe(403);
  }
});

test("a dataset is listed and launched by its agent's name, in any case", async () => {
  const { stack } = await reportStack(2);
  const { body: listed } = await stack.call("GET", "/subagent-eval-articles?subagent=cmdlineextract");
  expect(listed).toMatchObject({
    subagent: "cmdline",
    total: 2,
    articles: [{ url: urlOf(0), expected_count: 1, found: true }, {}],
  });

  const launch = {
    subagent_name: "CmdlineExtract",
    article_urls: [urlOf(1), urlOf(1)],
    concurrency_throttle_seconds: 0,
  };
  const { body } = await stack.call("POST", "/run-subagent-eval", launch);
  const execution = { url: urlOf(1), article_id: listed.articles[1].article_id };
  expect(body).toMatchObject({
    success: true,
    executions: [
      { ...execution, execution_id: 1 },
      { ...execution, execution_id: 2 },
    ],
  });
  expect((await stack.report([{ id: body.run_id }])).results.map(({ replicate }) => replicate)).toEqual([1, 2]);
});

test("every refusal is JSON with one line of detail", async () => {
  const { stack } = await reportStack(1);
  const post = (body, type = "application/json") =>
    fetch(`${stack.url}/api/evaluations/runs`, { method: "POST", body, headers: { "content-type": type } });
  const get = (path) => fetch(`${stack.url}/api/evaluations${path}`);
  const deep = `{"overrides":${"[".repeat(100_000)}${"]".repeat(100_000)}}`;
  const replies = await Promise.all([
    get("/subagent-eval-articles?subagent=nope"),
    get("/subagent-eval-articles"),
    get("/runs/abc"),
    get("/runs/7"),
    get("/nowhere"),
    post("{"),
    post(deep),
    post('{"datasets":["cmdline"]}', "text/plain"),
    post(" ".repeat(6_000_001)),
  ]);
  expect(replies.map(({ status }) => status)).toEqual([404, 422, 422, 404, 404, 400, 422, 415, 413]);
  for (const reply of replies) expect(await reply.json()).toEqual({ detail: expect.stringMatching(/^.+$/) });
  expect((await stack.call("GET", "/runs")).body.runs).toEqual([]);
});

test("a broken config file stops launches, naming it, while history stays readable", async () => {
  const { stack, configDir } = await reportStack(1);
  await stack.run({});
  await writeFile(join(configDir, "eval_articles.yaml"), "subagents: [");
  expect(await stack.call("POST", "/runs", {})).toEqual({
    status: 422,
    body: { detail: expect.stringMatching(/eval_articles\.yaml/) },
  });
  expect((await stack.call("GET", "/subagent-eval-results?subagent=cmdline")).body.total).toBe(1);
});

test("the OpenAPI document describes the routes", async () => {
  const { stack } = await reportStack(1);
  const { paths } = await (await fetch(`${stack.url}/api/openapi.json`)).json();
  const launch = paths["/api/evaluations/run-subagent-eval"].post.requestBody.content["application/json"].schema;
  expect(launch.required).toEqual(["subagent_name"]);
  const served = createApi(stack.services, async () => ({ id: "ada", role: "viewer" })).routes;
  for (const { method, path } of served.filter((route) => route.method !== "ALL" && !route.path.endsWith(".json"))) {
    expect(paths).toHaveProperty([path.replace(/:(\w+)/g, "{$1}"), method.toLowerCase(), "responses", "4XX"]);
  }
});
