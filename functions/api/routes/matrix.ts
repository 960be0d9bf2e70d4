import { createRoute } from "@hono/zod-openapi";
import { z } from "zod";
import { BaselineSummary, findBaselineSide, summariseBaseline } from "../../../shared/baselines/results.ts";
import { getCurrentDataset } from "../../../shared/catalog/lookup.ts";
import { Matrix, MatrixFilter, pageOfMatrix, resultsOfCell } from "../../../shared/history/matrix.ts";
import { ResultView } from "../../../shared/history/result-view.ts";
import { getImportedBaseline } from "../../../shared/store/baselines.ts";
import { listVersionModels } from "../../../shared/store/dataset-versions.ts";
import { Id, newRouter, pageSize, replies, SubagentQuery } from "../router.ts";

const MatrixQuery = SubagentQuery.extend({
  before: Id.optional().describe("Show only the versions below this one."),
  versions: pageSize(20, 50).describe("How many versions to show."),
  run: Id.optional().describe("Adds a column for this run."),
  search: z.string().max(2048).default("").describe("Part of a case's title or id, in any case."),
  show: MatrixFilter.default("all").describe("imperfect and failed look at each case's newest result."),
  offset: z.coerce.number<string | number>("give a whole number").int().min(0).default(0),
  limit: pageSize(50, 200),
});

const Columns = z.object({
  versions: z.array(z.object({ version: z.int(), model: z.string() })).describe("Newest first."),
  baseline: BaselineSummary.nullable().describe("Null when the baseline lacks this dataset."),
  baseline_fault: z.string().nullable().describe("Why the baseline file could not be imported."),
});

const CellQuery = SubagentQuery.extend({
  case_id: z.string(),
  run: Id.optional().describe("Leave it out for the baseline's cell."),
});

export const matrixRoutes = newRouter()
  .openapi(
    createRoute({
      method: "get",
      path: "/matrix",
      summary: "Get a page of a dataset's cases by its versions, with each replicate's scores",
      request: { query: MatrixQuery },
      responses: replies(Matrix),
    }),
    async (c) => {
      const { subagent, ...request } = c.req.valid("query");
      const current = await getCurrentDataset(c.var.services, subagent);
      return c.json(await pageOfMatrix(c.var.services, current, request), 200);
    },
  )
  .openapi(
    createRoute({
      method: "get",
      path: "/matrix/columns",
      summary: "List every version that a dataset was run under, and give its baseline's figures",
      request: { query: SubagentQuery },
      responses: replies(Columns),
    }),
    async (c) => {
      const { services } = c.var;
      const { dataset } = await getCurrentDataset(services, c.req.valid("query").subagent);
      const [versions, { parts, fault }] = await Promise.all([
        listVersionModels(services, dataset.name),
        getImportedBaseline(services),
      ]);
      const side = await findBaselineSide(services, parts, dataset);
      return c.json({ versions, baseline: side && summariseBaseline(dataset, side), baseline_fault: fault }, 200);
    },
  )
  .openapi(
    createRoute({
      method: "get",
      path: "/matrix/cell",
      summary: "Get one case's replicates in full, from a run or from the baseline",
      request: { query: CellQuery },
      responses: replies(z.object({ results: z.array(ResultView) })),
    }),
    async (c) => {
      const { subagent, ...cell } = c.req.valid("query");
      const current = await getCurrentDataset(c.var.services, subagent);
      return c.json({ results: await resultsOfCell(c.var.services, current, cell) }, 200);
    },
  );
