import { expect, test } from "vitest";
import { TokenRequest } from "../../shared/access/api-token.ts";
import { createToken } from "../../shared/access/tokens.ts";
import { findToken, markTokenUsed, putToken } from "../../shared/store/api-tokens.ts";
import { connect } from "../support/mcp.ts";
import { bearer, sharedStack } from "./deployment.ts";

const deploy = sharedStack();

test("a token is a viewer's for 30 days unless told otherwise, and its secret is in no later reply or record", async () => {
  const { stack, issuer, call, apiToken, audit } = await deploy();
  const { token, secret } = await apiToken({ name: "dashboard" });
  expect(token).toMatchObject({ role: "viewer", audience: "api", created_by: "ada@example.com", last_used_at: null });
  expect(Date.parse(token.valid_until) - Date.parse(token.created_at)).toBe(30 * 86_400_000);
  expect((await call(secret, "POST", "/plan", { datasets: ["cmdline"] })).status).toBe(200);
  expect((await call(secret, "POST", "/runs", { datasets: ["cmdline"] })).status).toBe(403);

  const { body: listed } = await call(await issuer.accessToken(), "GET", "/tokens");
  expect(listed.tokens[0]).toEqual({ ...token, last_used_at: expect.any(String) });
  const stored = await stack.services.table.query("API_TOKEN");
  expect(JSON.stringify([stored, await audit()])).not.toContain(secret.slice(-64));
});

test("revoking holds from the next request, and a late mark of use does not undo it", async () => {
  const { stack, issuer, call, apiToken } = await deploy();
  const { token, secret } = await apiToken({ name: "ci" });
  const revoke = async () => (await call(await issuer.accessToken(), "DELETE", `/tokens/${token.id}`)).status;
  expect((await call(secret, "GET", "/me")).status).toBe(200);
  expect(await revoke()).toBe(200);
  await markTokenUsed(stack.services, token.id);
  expect(await call(secret, "GET", "/me")).toMatchObject({
    status: 401,
    body: { detail: expect.stringMatching(/revoked/) },
  });
  expect(await revoke()).toBe(404);
});

test("a mistyped or expired token is refused", async () => {
  const { stack, call, apiToken } = await deploy();
  const { token, secret } = await apiToken({ name: "old" });
  expect((await call(`${secret.slice(0, -64)}${"0".repeat(64)}`, "GET", "/me")).status).toBe(401);
  const valid_until = new Date(Date.now() - 1).toISOString();
  await putToken(stack.services, { ...(await findToken(stack.services, token.id)), valid_until });
  const { status, body } = await call(secret, "GET", "/me");
  expect([status, body.detail]).toEqual([401, expect.stringContaining(`expired at ${valid_until}`)]);
});

test("a token is never more powerful than its maker, and makes no tokens itself", async () => {
  const { url, stack, call, apiToken } = await deploy();
  const { secret } = await apiToken({ name: "deploys", role: "admin" });
  expect((await call(secret, "POST", "/tokens", { name: "heir" })).status).toBe(403);
  const request = TokenRequest.parse({ name: "climber", role: "admin" });
  const making = createToken(stack.services, request, { maker: { id: "lin", role: "operator" }, serverUrl: url });
  await expect(making).rejects.toThrow(/needs the admin role/);
});

test("an MCP token works there while the issuer is down", async () => {
  const { url, issuer, apiToken } = await deploy();
  const { secret } = await apiToken({ name: "editor", audience: "mcp" });
  issuer.state.isDown = true;
  const agent = await connect(url, "2.x", { headers: bearer(secret) });
  expect((await agent.call("list_eval_datasets")).datasets.length).toBeGreaterThan(0);
});

test("a bad request names its field", async () => {
  const { apiToken } = await deploy();
  for (const bad of [
    { name: "" },
    { name: "a\nb" },
    { days: 0 },
    { days: 366 },
    { role: "root" },
    { audience: "all" },
  ]) {
    expect((await apiToken({ name: "ci", ...bad })).detail).toMatch(new RegExp(`^${Object.keys(bad)[0]}: `));
  }
});
