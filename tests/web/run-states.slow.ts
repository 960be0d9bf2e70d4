import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { startLoopbackTarget } from "../support/loopback-target.ts";
import { ON_OPENAI, reportNumberOf, reportStack, reports, rightAnswer, writeReports } from "../support/reports.ts";
import { scratchDir, testStack } from "../support/stack.ts";
import { button, link, PHONE, region } from "./locators.ts";
import { describeInBrowser, expectAccessible, expectText, openConsole } from "./support.ts";

describeInBrowser("what the console says of a run", () => {
  test("a run that is held up by retries says why", async () => {
    const { stack, provider } = await reportStack(1, { reply: () => ({ fault: "throttled" }) });
    await stack.launch(ON_OPENAI);
    const page = await openConsole(stack);
    await expectText(region(page, "Runs")).toContain("Calls are being retried. HTTP 429");
    provider.replyWith(rightAnswer);
    await expectText(region(page, "Runs")).toMatch(/finished(?!.*retried)/);
  });

  test("failures show in the list of every run, and no score at all is not called 0 regressions", async () => {
    const { stack, provider } = await reportStack(2, {
      reply: (call) => (reportNumberOf(call) === 0 ? rightAnswer(call) : "No."),
    });
    await stack.run(ON_OPENAI);
    provider.replyWith(() => ({ fault: "bad_key" }));
    await stack.run(ON_OPENAI);
    const page = await openConsole(stack, "/experiments/runs?picked=1-2");
    await expectText(page.getByRole("row", { name: /Run 1/ })).toContain("1 failed MAE 0.00");
    await expectText(page.getByRole("row", { name: /Run 2/ })).toContain("auth failed –");
    await link(page, "Compare run 2 with run 1").click();
    await expectText(region(page, "Verdict")).toMatch(/Markdown Nothing can be compared/);
  });

  test("a baseline of other cases takes no column, and a phone shows two versions side by side", async () => {
    const { stack: source } = await reportStack(1);
    await source.run({ experiment: "first" });
    const { baseline } = (await source.call("GET", "/baseline/capture?experiment=first")).body;
    const { stack } = await reportStack(0, { configDir: await writeReports(await scratchDir(), reports(2).slice(1)) });
    await stack.call("PUT", "/baseline", { baseline });
    await stack.run({});
    await stack.run(ON_OPENAI);

    const page = await openConsole(stack, "", PHONE);
    await expectText(region(page, "Results")).toMatch(/baseline has none of these cases.* Case Expected v2 /);
    expect(await region(page, "Results table").evaluate((table) => table.scrollWidth - table.clientWidth)).toBe(0);
    await expectAccessible(page);
    await link(page, "Verdict").click();
    await expectText(region(page, "Verdict")).toContain("v2 against v1");
  });

  test("each revision of an HTTP target gets a column under its name, and its call shows what it spent", async () => {
    const usage = { input_tokens: 900, output_tokens: 20, cost_usd: 0.25 };
    const target = await startLoopbackTarget(() => ({ answer: "30 days", usage }));
    const configDir = await scratchDir();
    const cases = [{ id: "refund", prompt: "How long?", checks: [{ name: "says", answer_contains: "30" }] }];
    await mkdir(join(configDir, "datasets"));
    await writeFile(
      join(configDir, "datasets/help.yaml"),
      stringify({ target: { type: "http", url: target.url }, cases }),
    );
    const page = await openConsole(await testStack({ configDir }));
    for (const revision of ["before", "after"]) {
      await page.getByLabel("Revision").fill(revision);
      await button(page, "RUN").click();
      await page.getByRole("columnheader", { name: `revision ${revision}` }).waitFor();
    }
    await expectText(region(page, "Results")).toMatch(/revision after .* revision before .* 100% pass 100% pass/);
    await link(page, "100% pass").first().click();
    await link(page, "Attempts and trace").click();
    await expectText(region(page, "Attempts")).toContain("900 → 20 $0.25");
  });
});
