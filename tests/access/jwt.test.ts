import { auth } from "@modelcontextprotocol/sdk/client/auth.js";
import { decodeJwt, generateKeyPair, SignJWT, UnsecuredJWT } from "jose";
import { expect, test } from "vitest";
import { CLIENTS } from "../support/loopback-issuer.ts";
import { connect } from "../support/mcp.ts";
import { bearer, sharedStack } from "./deployment.ts";

const deploy = sharedStack();
const NOT_COGNITO = { token_use: undefined, client_id: undefined, scope: undefined };

test("a person is named by their verified email, has their highest role, and costs one round of issuer calls", async () => {
  const { issuer, call } = await deploy();
  const me = async (claims) => (await call(await issuer.accessToken(claims), "GET", "/me")).body;
  expect(await me({ groups: ["operator", "staff", "viewer"] })).toEqual({ id: "ada@example.com", role: "operator" });
  expect(await me({ client_id: CLIENTS.cli })).toEqual({ id: "ada@example.com", role: "admin" });
  expect(issuer.calls).toEqual(["openid-configuration", "jwks.json", "userInfo"]);
  expect((await me({ sub: "unverified" })).id).toBe("unverified");
  expect((await me({ sub: "lin", scope: "aws.cognito.signin.user.admin" })).id).toBe("lin");
});

test("the API takes only access tokens that its issuer signed for it", async () => {
  const { url, issuer, call } = await deploy();
  const claims = decodeJwt(await issuer.accessToken());
  const bad = {
    "another issuer": await issuer.accessToken({ iss: `${issuer.url}2` }),
    "another key": await issuer.accessToken({}, (await generateKeyPair("RS256")).privateKey),
    "a shared secret": await new SignJWT(claims).setProtectedHeader({ alg: "HS256" }).sign(new Uint8Array(32)),
    unsigned: new UnsecuredJWT(claims).encode(),
    "no expiry": await issuer.accessToken({ exp: undefined }),
    "not yet valid": await issuer.accessToken({ nbf: claims.exp }),
    "Cognito's ID token": await issuer.accessToken({ token_use: "id", aud: CLIENTS.console }),
    "a plain ID token": await issuer.accessToken({ ...NOT_COGNITO, aud: CLIENTS.console, azp: CLIENTS.console }),
    "another client": await issuer.accessToken({ client_id: "payroll" }),
    "no client": await issuer.accessToken({ client_id: undefined, aud: url }),
    "MCP's client": await issuer.accessToken({ client_id: CLIENTS.mcp }),
    "another resource": await issuer.accessToken({ aud: "https://payroll.example" }),
    "both resources": await issuer.accessToken({ aud: [url, `${url}/mcp`] }),
    "not a token": "hello",
  };
  for (const [fault, token] of Object.entries(bad)) {
    const { status, headers } = await call(token, "GET", "/me");
    expect([fault, status, headers.get("WWW-Authenticate")]).toEqual([fault, 401, "Bearer"]);
  }
});

test("other issuers' spellings of the client and scopes are read", async () => {
  const { url, issuer, call } = await deploy();
  for (const claims of [
    { azp: CLIENTS.console, aud: [url, "account"], scope: "openid" },
    { cid: CLIENTS.cli, aud: url, scp: ["openid"] },
  ]) {
    expect((await call(await issuer.accessToken({ ...NOT_COGNITO, ...claims }), "GET", "/me")).status).toBe(200);
  }
});

test("MCP needs its scope, and its audience or else its own client", async () => {
  const { call, mcpToken } = await deploy();
  const ping = { jsonrpc: "2.0", id: 1, method: "ping" };
  const status = async (claims) => (await call(await mcpToken(claims), "POST", "/mcp", ping)).status;
  expect(await status({ aud: undefined })).toBe(200);
  expect(await status({ client_id: "registered-by-itself" })).toBe(200);
  expect(await status({ client_id: "registered-by-itself", aud: undefined })).toBe(401);
  expect(await status({ aud: "https://staging.example/mcp" })).toBe(401);
  expect(await status({ scope: "openid" })).toBe(401);
});

test("an issuer that is down is a 503, and is asked again", async () => {
  const { issuer, call } = await deploy();
  const status = async () => (await call(await issuer.accessToken(), "GET", "/me")).status;
  issuer.state.isDown = true;
  expect(await status()).toBe(503);
  issuer.state.isDown = false;
  await call(undefined, "GET", "/api/sign-in");
  issuer.state.isDown = true;
  expect(await status()).toBe(503);
  issuer.state.isDown = false;
  expect(await status()).toBe(200);
});

test("anyone may learn how to sign in, and that the local server needs no sign-in", async () => {
  const { stack, issuer, call } = await deploy({ AUTH_CLIENT_IDS: "only" });
  expect((await call(undefined, "GET", "/api/sign-in")).body).toMatchObject({
    required: true,
    console: { client_id: "only", scope: "openid email", token_endpoint: `${issuer.origin}/oauth2/token` },
    cli: null,
  });
  expect(await (await fetch(`${stack.url}/api/sign-in`)).json()).toEqual({ required: false });
});

test("the official MCP client finds its way from a 401 to a tool call", async () => {
  const { url, issuer, call } = await deploy();
  const challenge = (await call(undefined, "POST", "/mcp", {})).headers.get("WWW-Authenticate");
  const [, address] = /^Bearer resource_metadata="([^"]+)"/.exec(challenge);
  const metadata = await (await fetch(address)).json();
  expect(metadata).toMatchObject({ resource: `${url}/mcp`, authorization_servers: [issuer.url] });
  expect(await (await fetch(`${url}/.well-known/oauth-protected-resource`)).json()).toEqual(metadata);

  const kept = {};
  const provider = {
    redirectUrl: `${issuer.origin}/callback`,
    clientMetadata: { redirect_uris: [] },
    clientInformation: () => ({ client_id: CLIENTS.mcp }),
    tokens: () => kept.tokens,
    saveTokens: (tokens) => Object.assign(kept, { tokens }),
    codeVerifier: () => kept.verifier,
    saveCodeVerifier: (verifier) => Object.assign(kept, { verifier }),
    redirectToAuthorization: (page) => Object.assign(kept, { page }),
  };
  const options = { serverUrl: `${url}/mcp`, resourceMetadataUrl: new URL(address) };
  await auth(provider, options);
  const returned = new URL((await fetch(kept.page, { redirect: "manual" })).headers.get("Location"));
  await auth(provider, { ...options, authorizationCode: returned.searchParams.get("code") });
  const agent = await connect(url, "1.x", { headers: bearer(kept.tokens.access_token) });
  expect((await agent.call("list_eval_datasets")).datasets.length).toBeGreaterThan(0);
});
