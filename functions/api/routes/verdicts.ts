import { createRoute } from "@hono/zod-openapi";
import { z } from "zod";
import { getCurrentDataset } from "../../../shared/catalog/lookup.ts";
import { BadInputError } from "../../../shared/errors.ts";
import { compareReferences, VerdictRequest } from "../../../shared/history/compare-references.ts";
import { resultsOfVersion } from "../../../shared/history/version-results.ts";
import { getVersion } from "../../../shared/store/versions.ts";
import { Verdict } from "../../../shared/verdicts/verdict.ts";
import {
  compareVersions,
  VersionComparison,
  type VersionResults,
} from "../../../shared/verdicts/version-comparison.ts";
import { Id, newRouter, replies, SubagentQuery } from "../router.ts";
import { baselineRoutes } from "./baseline.ts";
import { experimentRoutes } from "./experiments.ts";
import { gateRoutes } from "./gates.ts";
import { historyRoutes } from "./history.ts";

const VerdictQuery = VerdictRequest.extend({
  tolerance: z.coerce.number<string | number>().pipe(VerdictRequest.shape.tolerance.unwrap()).optional(),
});

export const verdictRoutes = newRouter()
  .openapi(
    createRoute({
      method: "get",
      path: "/subagent-eval-compare",
      summary: "Compare two config versions' counts, article by article",
      request: { query: SubagentQuery.extend({ version_a: Id, version_b: Id }) },
      responses: replies(VersionComparison),
    }),
    async (c) => {
      const { subagent, version_a, version_b } = c.req.valid("query");
      const { services } = c.var;
      const current = await getCurrentDataset(services, subagent);
      const { dataset } = current;
      if (dataset.kind !== "extraction") {
        throw new BadInputError(`${dataset.name} has checks and no counts; compare its versions with GET /verdict`);
      }
      const sideOf = async (number: number): Promise<VersionResults> => {
        const { version } = await getVersion(services, number);
        return { version, results: (await resultsOfVersion(services, current, version)).results };
      };
      return c.json(compareVersions(dataset, ...(await Promise.all([sideOf(version_a), sideOf(version_b)]))), 200);
    },
  )
  .openapi(
    createRoute({
      method: "get",
      path: "/verdict",
      summary: "Compare any two of a run, a version, an experiment and the baseline, case by case",
      request: { query: VerdictQuery },
      responses: replies(Verdict),
    }),
    async (c) => c.json(await compareReferences(c.var.services, c.req.valid("query")), 200),
  )
  .route("/", historyRoutes)
  .route("/", baselineRoutes)
  .route("/", experimentRoutes)
  .route("/", gateRoutes);
