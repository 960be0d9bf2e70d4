import { expect, test } from "vitest";
import { TOOLS } from "../../functions/mcp/tools/index.ts";
import { AccessRole } from "../../shared/access/caller.ts";
import { connect } from "../support/mcp.ts";
import { reportStack } from "../support/reports.ts";
import { bearer, sharedStack, testDeployment } from "./deployment.ts";

const PUBLIC = ["GET /api/health", "GET /api/sign-in"];

/** The least role of every route but a GET that viewers may call. A new route fails the walk until it is here. */
const ROUTE_ROLES = {
  viewer: [
    "POST /plan",
    "POST /plan/variables",
    "POST /gates/plan",
    "POST /evals/:id/export-bundle",
    "POST /datasets/:name/article-patch",
    "POST /datasets/:name/findings-patch",
  ],
  operator: [
    "POST /runs",
    "POST /runs/:id/cancel",
    "POST /runs/:id/resume",
    "POST /gates",
    "POST /gates/:id/cancel",
    "POST /run-subagent-eval",
    "POST /subagent-eval-backfill",
    "POST /subagent-eval-rescore",
    "DELETE /subagent-eval-clear-pending",
    // The version is inactive, like the one that a launch with overrides makes.
    "POST /config/versions",
  ],
  admin: [
    "GET /tokens",
    "POST /tokens",
    "DELETE /tokens/:id",
    "POST /config/versions/:id/activate",
    "POST /config/missing-texts",
    "POST /config/texts",
    "POST /config/push",
    "PUT /prices",
    "DELETE /prices",
    "PUT /baseline",
    "POST /datasets/:name/case",
    "DELETE /datasets/:name/case",
    "POST /prunes/plan",
    "POST /prunes",
  ],
};

const EXPIRED = { exp: Math.floor(Date.now() / 1000) - 60 };
const deploy = sharedStack();

function guardedRoutes({ api }): string[] {
  const routes = api.routes.filter(({ method }) => method !== "ALL").map(({ method, path }) => `${method} ${path}`);
  const names = routes.map((route) => route.replace("/api/evaluations", ""));
  return [...new Set<string>(names)].filter((route) => !PUBLIC.includes(route));
}

/** Each route's status. The ids match nothing and the bodies are invalid, so that no call changes anything. */
async function walk(deployment, token?: string) {
  const statuses: Record<string, number> = {};
  for (const route of guardedRoutes(deployment)) {
    const [method, path] = route.split(" ");
    const body = method === "GET" ? undefined : "invalid";
    statuses[route] = (await deployment.call(token, method, path.replace(/:\w+/g, "999"), body)).status;
  }
  return statuses;
}

async function walkTools({ call }, token?: string) {
  const request = ({ name }) => ({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: {} } });
  const replies = await Promise.all(TOOLS.map((tool) => call(token, "POST", "/mcp", request(tool))));
  return new Set(replies.map(({ status }) => status));
}

test("every route and tool refuses no token, an expired one, another audience's, and a person in no group", async () => {
  const deployment = await deploy();
  const { issuer, mcpToken, apiToken } = deployment;
  const secretFor = async (audience) => (await apiToken({ name: "walk", role: "admin", audience })).secret;
  const callers = [
    { status: 401, api: undefined, mcp: undefined },
    { status: 401, api: await issuer.accessToken(EXPIRED), mcp: await mcpToken(EXPIRED) },
    { status: 401, api: await mcpToken(), mcp: await issuer.accessToken() },
    { status: 401, api: await secretFor("mcp"), mcp: await secretFor("api") },
    { status: 403, api: await issuer.accessToken({ groups: [] }), mcp: await mcpToken({ groups: ["staff"] }) },
  ];
  expect(guardedRoutes(deployment)).toEqual(expect.arrayContaining(["GET /api/openapi.json", "POST /runs"]));
  for (const { status, api, mcp } of callers) {
    expect(Object.entries(await walk(deployment, api)).filter(([, found]) => found !== status)).toEqual([]);
    expect(await walkTools(deployment, mcp)).toEqual(new Set([status]));
  }
});

test.each([{ AUTH_ISSUER: undefined }, { AUTH_CLIENT_IDS: "" }, { PUBLIC_URL: undefined }])(
  "handlers with %o refuse everything, a good API token included",
  async (variables) => {
    const { apiToken } = await deploy();
    const broken = await deploy(variables);
    const secretFor = async (audience) => (await apiToken({ name: "good", role: "admin", audience })).secret;
    expect(new Set(Object.values(await walk(broken, await secretFor("api"))))).toEqual(new Set([401]));
    expect(await walkTools(broken, await secretFor("mcp"))).toEqual(new Set([401]));
    expect((await broken.call(undefined, "GET", "/api/sign-in")).status).toBe(401);
  },
);

test("every route admits its own role and those above, and no other", async () => {
  const deployment = await deploy();
  const routes = guardedRoutes(deployment);
  const admitted = Object.fromEntries(routes.map((route) => [route, []]));
  for (const role of AccessRole.options) {
    const statuses = await walk(deployment, await deployment.issuer.accessToken({ groups: [role] }));
    for (const route of routes) if (![401, 403].includes(statuses[route])) admitted[route].push(role);
  }
  const expected = Object.fromEntries(routes.map((route) => [route, route.startsWith("GET ") && AccessRole.options]));
  for (const [rank, role] of AccessRole.options.entries()) {
    for (const route of ROUTE_ROLES[role]) expected[route] = AccessRole.options.slice(rank);
  }
  expect(admitted).toEqual(expected);
});

test.each(AccessRole.options)(
  "the %s role may call a tool that writes only if it is more than a viewer",
  async (role) => {
    const { url, mcpToken } = await deploy();
    const { tools, call } = await connect(url, "2.x", { headers: bearer(await mcpToken({ groups: [role] })) });
    const refused = [];
    for (const { name } of tools) if (/needs the \w+ role/.test((await call(name)).error)) refused.push(name);
    const writers = tools.filter(({ annotations }) => !annotations.readOnlyHint).map(({ name }) => name);
    expect(writers).toContain("run_subagent_eval");
    expect(refused).toEqual(role === "viewer" ? writers : []);
  },
);

test("every audit event names the person or token that caused it", async () => {
  const { stack } = await reportStack(1);
  const { url, issuer, call, mcpToken, apiToken, audit } = await testDeployment(stack);
  let seen = (await audit()).length;
  async function expectEvents(caller: string, action: string, act: () => Promise<unknown>) {
    await act();
    const events = (await audit()).slice(seen);
    seen += events.length;
    expect(events.map((event) => event.action)).toContain(action);
    expect(new Set(events.map((event) => event.caller))).toEqual(new Set([caller]));
  }

  const grace = await issuer.accessToken({ sub: "grace" });
  const byGrace = (action, ...request) => expectEvents("grace@example.com", action, () => call(grace, ...request));
  const slowLaunch = { replicates: 3, throttle_seconds: 60, overrides: { provider: "openai" } };
  await byGrace("evaluation.run_requested", "POST", "/runs", slowLaunch);
  await byGrace("evaluation.run_cancelled", "POST", "/runs/1/cancel");
  await stack.report([{ id: 1 }]);
  await byGrace("evaluation.run_resumed", "POST", "/runs/1/resume", {});
  await byGrace("config.version_activated", "POST", "/config/versions/2/activate");

  await expectEvents("ada@example.com", "access.token_created", () => apiToken({ name: "other" }));
  const { token, secret } = await apiToken({ name: "ci", role: "operator" });
  seen++;
  await expectEvents(`token:ci:${token.id}`, "evaluation.run_requested", () => call(secret, "POST", "/runs", {}));
  await byGrace("access.token_revoked", "DELETE", `/tokens/${token.id}`);

  const agent = await connect(url, "1.x", { headers: bearer(await mcpToken({ sub: "lin", groups: ["operator"] })) });
  await expectEvents("lin@example.com", "evaluation.run_requested", () =>
    agent.call("run_subagent_eval", { subagent: "cmdline", confirmed_by_user: true }),
  );
});
