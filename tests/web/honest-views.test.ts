import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { assistantStack, captureRun, runGate } from "../gates/support.ts";
import { buildCase, buildCases, startAgentStack, YES } from "../support/agent-stack.ts";
import { itemsReply, ON_OPENAI, reportStack, reports, writeReports } from "../support/reports.ts";
import { button, link, region } from "./locators.ts";
import { describeInBrowser, expectAccessible, expectText, openConsole } from "./support.ts";

const countRuns = async (stack) => (await stack.call("GET", "/runs")).body.runs.length;

describeInBrowser("the console", () => {
  test("shows wrong items beside an exact count", async () => {
    const { stack } = await reportStack(1, { reply: () => itemsReply("dir") });
    await stack.run(ON_OPENAI);
    const page = await openConsole(stack);
    await expectText(region(page, "Results")).toMatch(/MAE 0\.00 F1 0\.00 .* exact F1 0\.00/);
    await expectText(page.getByRole("list", { name: "Cases by items" })).toBe("all items: 0 partly: 0 none: 1");
  });

  test("does not pass a case that its judge failed", async () => {
    const { stack, setCases } = await assistantStack([], { grade: () => 0 });
    setCases([buildCase("checked"), buildCase("judged", { checks: [] })]);
    await stack.run({});
    const page = await openConsole(stack);
    await expectText(region(page, "Results")).toMatch(/About checked\? 100% fail About judged\? – fail/);
    await expectText(page.getByRole("list", { name: "Cases by score" })).toBe("pass: 0 fail: 2");
    await page.goto(`${page.url().split("?")[0]}?execution=1`);
    await expectText(page.getByRole("dialog")).toContain("Result fail");
  });

  test("shows an experiment that mostly failed as worse", async () => {
    const { stack, setReply } = await startAgentStack({ cases: buildCases(10) });
    await captureRun(stack);
    setReply((_id, { nth }) => (nth === 3 ? YES : { answer: "" }));
    await stack.run({ experiment: "cut", revision: "cut", replicates: 3 });

    const page = await openConsole(stack, "/experiments");
    await expectText(page.getByRole("row", { name: /^cut/ })).toMatch(/20 of 30 failed .* worse/);
    await link(page, "cut").click();
    await expectText(page.getByRole("main")).toMatch(
      /worse once model failures count .* 10\/10 executions failed: 20 of 30/,
    );
    await link(page, "See the cases").click();
    await expectText(region(page, "Verdict")).toContain("the total is worse once model failures count");
  });

  test("shows a gate's decision and its further replicates", async () => {
    const { stack, setReply } = await startAgentStack({ cases: buildCases(6) });
    await captureRun(stack);
    setReply((id, { nth }) => (["c0", "c1"].includes(id) && nth === 1 ? { answer: "no" } : YES));
    await runGate(stack, { experiment: "flaky", revision: "flaky" });
    setReply((id) => (id === "c0" ? { answer: "no" } : YES));
    await runGate(stack, { experiment: "broken", revision: "broken" });

    const page = await openConsole(stack, "/experiments/compare?a=baseline&b=flaky");
    await expectText(region(page, "Verdict")).toMatch(
      /Gate passed, for run 2, after 4 further replicates\. .* 0 regressions/,
    );
    await link(page, "Experiments").first().click();
    await link(page, "gate failed").click();
    await expectText(page.getByRole("main")).toMatch(/Gate failed\. 4 further replicates .* 0 \(×5\) \(confirmed\)/);
    await expectAccessible(page);
  });

  test("launches only the plan that it shows, and once for a double click", async () => {
    const { stack, configDir, provider } = await reportStack(2);
    const page = await openConsole(stack, "", { expectedErrors: /409/ });
    const launcher = region(page, "New run");
    await expectText(launcher).toMatch(/builtin .* 2 executions/);

    writeFileSync(join(configDir, "agents.yaml"), "defaults: { provider: openai }");
    await button(page, "RUN").click();
    await expectText(launcher).toContain("billed to openai");
    // The second half of a double click lands on the new plan.
    expect(await button(page, "RUN").getAttribute("aria-disabled")).toBe("true");
    await writeReports(configDir, reports(7));
    await button(page, "RUN").click();
    await expectText(launcher).toContain("7 executions");
    expect([await countRuns(stack), provider.calls.length]).toEqual([0, 0]);

    const launches = [];
    page.on("response", (response) => response.url().endsWith("/runs") && launches.push(response.status()));
    await button(page, "RUN").click();
    await page.waitForTimeout(200);
    await button(page, "RUN").click();
    await expect.poll(() => launches, { timeout: 30_000 }).toEqual([200, 200]);
    expect(await countRuns(stack)).toBe(1);
  });
});
