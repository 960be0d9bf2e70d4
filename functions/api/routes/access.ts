import { createRoute } from "@hono/zod-openapi";
import { z } from "zod";
import { ApiToken, TokenId, TokenRequest } from "../../../shared/access/api-token.ts";
import { Caller } from "../../../shared/access/caller.ts";
import { createToken, revokeToken } from "../../../shared/access/tokens.ts";
import { listTokens } from "../../../shared/store/api-tokens.ts";
import { jsonBody, newRouter, replies, requireRole } from "../router.ts";

const adminOnly = requireRole("admin");

export const accessRoutes = newRouter()
  .openapi(
    createRoute({ method: "get", path: "/me", summary: "Say who is calling", responses: replies(Caller) }),
    (c) => c.json(c.var.caller, 200),
  )
  .openapi(
    createRoute({
      method: "get",
      path: "/tokens",
      summary: "List the API tokens, newest first",
      middleware: adminOnly,
      responses: replies(z.object({ tokens: z.array(ApiToken) })),
    }),
    async (c) => c.json({ tokens: await listTokens(c.var.services) }, 200),
  )
  .openapi(
    createRoute({
      method: "post",
      path: "/tokens",
      summary: "Make an API token; its secret is shown only here",
      middleware: adminOnly,
      request: { body: jsonBody(TokenRequest) },
      responses: replies(z.object({ token: ApiToken, secret: z.string() })),
    }),
    async (c) => {
      const { services, caller } = c.var;
      const serverUrl = services.settings.PUBLIC_URL ?? c.req.url;
      const made = await createToken(services, c.req.valid("json"), { maker: caller, serverUrl });
      return c.json(made, 200, { "Cache-Control": "no-store" });
    },
  )
  .openapi(
    createRoute({
      method: "delete",
      path: "/tokens/{id}",
      summary: "Revoke an API token, from its next request",
      middleware: adminOnly,
      request: { params: z.object({ id: TokenId }) },
      responses: replies(ApiToken),
    }),
    async (c) => c.json(await revokeToken(c.var.services, c.req.valid("param").id, c.var.caller.id), 200),
  );
