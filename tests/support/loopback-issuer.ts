import { hash, randomUUID } from "node:crypto";
import { getRequestListener } from "@hono/node-server";
import { Hono } from "hono";
import { cors } from "hono/cors";
import { decodeJwt, exportJWK, generateKeyPair, SignJWT } from "jose";
import { listenOnLoopback } from "../../infra/local/listener.ts";

export const CLIENTS = { console: "console-client", cli: "cli-client", mcp: "mcp-client" };

/**
 * An OIDC issuer with Cognito's claims and paths. It signs `state.user` in with no page, or refuses when that is null.
 * Unlike Cognito by default, it takes each refresh token only once, which is the harder case for a client.
 */
export async function startLoopbackIssuer() {
  const { server, url: origin, close } = await listenOnLoopback(0);
  const url = `${origin}/pool`;
  const { publicKey, privateKey } = await generateKeyPair("RS256");
  const state = { user: { sub: "ada", groups: ["admin"] }, lifeSeconds: 3600, isDown: false };
  const codes = new Map();
  const refreshTokens = new Map();
  const calls: string[] = [];

  /** Any other field becomes a claim, and `undefined` leaves one out. */
  function accessToken({ groups = ["admin"], ...claims } = {}, key = privateKey) {
    const now = Math.floor(Date.now() / 1000);
    const usual = { iss: url, sub: "ada", token_use: "access", client_id: CLIENTS.console, scope: "openid email" };
    const membership = groups.length > 0 && { "cognito:groups": groups };
    return new SignJWT({ ...usual, ...membership, iat: now, exp: now + 3600, jti: randomUUID(), ...claims })
      .setProtectedHeader({ alg: "RS256", kid: "first" })
      .sign(key);
  }

  function redeem(form) {
    const isCode = form.grant_type === "authorization_code";
    const [held, name] = isCode ? [codes, form.code] : [refreshTokens, form.refresh_token];
    const grant = held.get(name);
    held.delete(name);
    if (grant?.claims.client_id !== form.client_id) return null;
    if (!isCode) return grant;
    const isProved = hash("sha256", form.code_verifier ?? "", "base64url") === grant.code_challenge;
    return isProved && form.redirect_uri === grant.redirect_uri ? grant : null;
  }

  const app = new Hono()
    .use(cors(), async (c, next) => {
      calls.push(c.req.path.split("/").at(-1));
      return state.isDown ? c.text("Down", 503) : next();
    })
    .get("/pool/.well-known/openid-configuration", (c) =>
      c.json({
        issuer: url,
        jwks_uri: `${url}/.well-known/jwks.json`,
        authorization_endpoint: `${origin}/oauth2/authorize`,
        token_endpoint: `${origin}/oauth2/token`,
        userinfo_endpoint: `${origin}/oauth2/userInfo`,
        revocation_endpoint: `${origin}/oauth2/revoke`,
        end_session_endpoint: `${origin}/logout`,
        scopes_supported: ["openid", "email", "phone", "profile"],
        response_types_supported: ["code", "token"],
        subject_types_supported: ["public"],
        id_token_signing_alg_values_supported: ["RS256"],
      }),
    )
    .get("/pool/.well-known/jwks.json", async (c) =>
      c.json({ keys: [{ ...(await exportJWK(publicKey)), kid: "first", alg: "RS256", use: "sig" }] }),
    )
    .get("/oauth2/authorize", (c) => {
      const { client_id, scope, resource, redirect_uri, code_challenge, ...query } = c.req.query();
      if (query.code_challenge_method !== "S256" || query.response_type !== "code") return c.text("Use PKCE", 400);
      const code = randomUUID();
      codes.set(code, { claims: { ...state.user, client_id, scope, aud: resource }, redirect_uri, code_challenge });
      const outcome = state.user ? { code } : { error: "access_denied" };
      return c.redirect(`${redirect_uri}?${new URLSearchParams({ ...outcome, state: query.state ?? "" })}`);
    })
    .post("/oauth2/token", async (c) => {
      const grant = redeem(await c.req.parseBody());
      if (!grant) return c.json({ error: "invalid_grant" }, 400);
      const refresh_token = randomUUID();
      refreshTokens.set(refresh_token, grant);
      const access_token = await accessToken(grant.claims);
      return c.json({ access_token, refresh_token, token_type: "Bearer", expires_in: state.lifeSeconds });
    })
    .get("/oauth2/userInfo", (c) => {
      const { sub, scope } = decodeJwt(c.req.header("Authorization").slice("Bearer ".length));
      if (!scope?.includes("openid")) return c.json({ error: "invalid_token" }, 401);
      return c.json({ sub, email: `${sub}@example.com`, email_verified: String(sub !== "unverified") });
    })
    .post("/oauth2/revoke", async (c) => {
      refreshTokens.delete((await c.req.parseBody()).token);
      return c.body(null);
    })
    .get("/logout", (c) => c.redirect(c.req.query("logout_uri")));
  server.on("request", getRequestListener(app.fetch, { overrideGlobalObjects: false }));

  return { url, origin, state, calls, refreshTokens, accessToken, close };
}
