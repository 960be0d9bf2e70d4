import { newRouter } from "../router.ts";
import { caseRoutes } from "./cases.ts";
import { configRoutes } from "./config.ts";
import { priceRoutes } from "./prices.ts";
import { pruneRoutes } from "./prunes.ts";
import { pushRoutes } from "./push.ts";

export const catalogRoutes = newRouter()
  .route("/", configRoutes)
  .route("/", priceRoutes)
  .route("/", pushRoutes)
  .route("/", caseRoutes)
  .route("/", pruneRoutes);
