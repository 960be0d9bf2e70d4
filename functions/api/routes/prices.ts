import { createRoute } from "@hono/zod-openapi";
import { z } from "zod";
import { listPrices, ModelName, PriceRow, setPrice } from "../../../shared/catalog/prices.ts";
import { listProviders, ProviderView } from "../../../shared/catalog/providers.ts";
import { Price } from "../../../shared/models/settings.ts";
import { jsonBody, newRouter, replies, requireRole } from "../router.ts";

export const priceRoutes = newRouter()
  .openapi(
    createRoute({
      method: "get",
      path: "/providers",
      summary: "List the providers and their models",
      responses: replies(z.object({ providers: z.array(ProviderView) })),
    }),
    async (c) => c.json({ providers: await listProviders(c.var.services) }, 200),
  )
  .openapi(
    createRoute({
      method: "get",
      path: "/prices",
      summary: "List model prices",
      responses: replies(z.object({ prices: z.array(PriceRow) })),
    }),
    async (c) => c.json({ prices: await listPrices(c.var.services) }, 200),
  )
  .openapi(
    createRoute({
      method: "put",
      path: "/prices",
      summary: "Set a model's price, for later launches",
      middleware: [requireRole("admin")],
      request: { body: jsonBody(ModelName.extend({ price: Price })) },
      responses: replies(PriceRow),
    }),
    async (c) => c.json(await setPrice(c.var.services, c.req.valid("json"), c.var.caller.id), 200),
  )
  .openapi(
    createRoute({
      method: "delete",
      path: "/prices",
      summary: "Go back to the config folder's price for a model",
      middleware: [requireRole("admin")],
      request: { query: ModelName },
      responses: replies(PriceRow),
    }),
    async (c) => c.json(await setPrice(c.var.services, { ...c.req.valid("query"), price: null }, c.var.caller.id), 200),
  );
