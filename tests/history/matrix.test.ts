import { expect, test } from "vitest";
import {
  itemsReply,
  ON_OPENAI,
  reportNumberOf,
  reportStack,
  reports,
  rightAnswer,
  urlOf,
  writeReports,
} from "../support/reports.ts";

const onModel = (model: string) => ({ overrides: { provider: "openai", model } });
const matrixOf = async (stack, query = "") => (await stack.call("GET", `/matrix?subagent=cmdline&${query}`)).body;
const titlesOf = ({ rows }) => rows.map(({ title }) => title);

test("pages cases and versions, and filters over all the pages", async () => {
  const reply = (call) =>
    (call.model === "new" && [null, itemsReply(), "No."][reportNumberOf(call)]) || rightAnswer(call);
  const { stack } = await reportStack(4, { reply });
  await stack.run(onModel("old"));
  await stack.run({ ...onModel("new"), cases: [0, 1, 2].map(urlOf), replicates: 2 });

  const page = await matrixOf(stack, "offset=2&limit=2");
  expect(page.total).toBe(4);
  expect(page.columns.map(({ key, model }) => `${key} ${model}`)).toEqual(["v3 new", "v2 old"]);
  const failed = { execution_id: expect.any(Number), standing: "failed_model", failure_reason: "unparseable" };
  expect(page.rows.map(({ cells }) => cells)).toEqual([
    {
      v3: [failed, failed],
      v2: [{ execution_id: 3, standing: "scored", actual_count: 1, delta: 0, f1: 1, correct: 1 }],
    },
    { v3: [], v2: [expect.objectContaining({ execution_id: 4 })] },
  ]);
  expect((await matrixOf(stack, "versions=1")).columns).toMatchObject([{ key: "v3" }]);
  expect((await matrixOf(stack, "before=3")).columns).toMatchObject([{ key: "v2" }]);
  expect(titlesOf(await matrixOf(stack, "show=imperfect"))).toEqual(["Report 1", "Report 2"]);
  expect(titlesOf(await matrixOf(stack, "show=failed"))).toEqual(["Report 2"]);
  expect(titlesOf(await matrixOf(stack, "show=differing"))).toEqual(["Report 1"]);
  expect(titlesOf(await matrixOf(stack, "search=ORG/3"))).toEqual(["Report 3"]);
});

test("a stored column follows a later run and a changed label, and the earlier run can still be asked for", async () => {
  const { stack, configDir, provider } = await reportStack(1);
  await stack.run(ON_OPENAI);
  const cells = async (query?: string) => (await matrixOf(stack, query)).rows[0].cells;
  const first = await cells();
  expect(first.v2).toMatchObject([{ execution_id: 1, delta: 0 }]);
  expect(await cells()).toEqual(first);

  provider.replyWith(() => itemsReply());
  await stack.run(ON_OPENAI);
  expect(await cells("run=1")).toMatchObject({ 1: [{ delta: 0 }], v2: [{ execution_id: 2, delta: -1 }] });

  await writeReports(configDir, [{ ...reports(1)[0], items: [] }]);
  expect((await cells()).v2).toMatchObject([{ execution_id: 2, delta: 0 }]);
});

test("refuses a page or a run that cannot be", async () => {
  const { stack } = await reportStack(1);
  expect(await matrixOf(stack)).toMatchObject({ columns: [], total: 1 });
  expect((await matrixOf(stack, "offset=-1")).detail).toContain("offset");
  expect((await matrixOf(stack, "run=9")).detail).toBe("There is no run 9");
});
