import { createRoute } from "@hono/zod-openapi";
import { z } from "zod";
import { Diagnosis } from "../../../shared/diagnosis/diagnosis.ts";
import { NotFoundError } from "../../../shared/errors.ts";
import { countDiagnoses, listDiagnoses } from "../../../shared/store/diagnoses.ts";
import { Id, IdParam, newRouter, replies } from "../router.ts";

export const diagnosisRoutes = newRouter()
  .openapi(
    createRoute({
      method: "get",
      path: "/evals/{id}/diagnosis",
      summary: "Get an execution's newest diagnosis",
      request: { params: IdParam },
      responses: replies(Diagnosis),
    }),
    async (c) => {
      const { id } = c.req.valid("param");
      const [newest] = await listDiagnoses(c.var.services, id);
      if (!newest) throw new NotFoundError(`Execution ${id} has no diagnosis; ask an agent connected to /mcp for one`);
      return c.json(newest, 200);
    },
  )
  .openapi(
    createRoute({
      method: "get",
      path: "/evals/{id}/diagnoses",
      summary: "List an execution's diagnoses, newest first",
      request: { params: IdParam },
      responses: replies(z.array(Diagnosis)),
    }),
    async (c) => c.json(await listDiagnoses(c.var.services, c.req.valid("param").id), 200),
  )
  .openapi(
    createRoute({
      method: "get",
      path: "/evals/diagnosis-counts",
      summary: "Count diagnoses by execution id",
      request: { query: z.object({ since: Id.optional().describe("The lowest execution id to count.") }) },
      responses: replies(z.record(z.string(), z.int())),
    }),
    async (c) => c.json(await countDiagnoses(c.var.services, c.req.valid("query").since), 200),
  )
  .openapi(
    createRoute({
      method: "get",
      path: "/evals/unattached-diagnoses",
      summary: "List the imported diagnoses that match no execution here, newest first",
      responses: replies(z.array(Diagnosis)),
    }),
    async (c) => c.json(await listDiagnoses(c.var.services, null), 200),
  );
