import { readFile } from "node:fs/promises";
import { unzipSync } from "fflate";
import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { commandOf, itemsReply, ON_OPENAI, reportNumberOf, reportStack, urlOf } from "../support/reports.ts";
import { describeInBrowser, expectAccessible, expectText, openConsole } from "./support.ts";

const region = (page: Page, name: string) => page.getByRole("region", { name, exact: true });
const rowOf = (page: Page, n: number) =>
  region(page, "Results")
    .getByRole("row")
    .filter({ has: page.getByRole("rowheader", { name: `Report ${n}`, exact: true }) });
const pressRun = (page: Page) => page.getByRole("button", { name: "RUN", exact: true }).click();
const withExtras = (n: number, count: number) =>
  itemsReply(commandOf(n), ...Array.from({ length: count }, (_, extra) => `extra${extra}.exe /q`));
const onModel = (model: string) => ({ overrides: { provider: "openai", model } });

/** RUN uses the active config, which is on the builtin provider until this. */
async function activateOpenAi(stack) {
  const edits = { CmdlineExtract: { provider: "openai" } };
  const { body } = await stack.call("POST", "/config/versions", { edits });
  const activated = await stack.call("POST", `/config/versions/${body.version}/activate`);
  expect(activated.status).toBe(200);
}

describeInBrowser("the Evals page", () => {
  test("shows the plan, launches it, and fills the table as replies come", async () => {
    const held = Promise.withResolvers<void>();
    const { stack, provider } = await reportStack(3, {
      async reply(call) {
        const n = reportNumberOf(call);
        if (n === 2) await held.promise;
        return withExtras(n, [0, 2, 3][n]);
      },
    });
    await activateOpenAi(stack);
    const page = await openConsole(stack);
    await expectText(region(page, "Results")).toContain("No results yet");
    await expectText(region(page, "Plan")).toMatch(/openai \/ .*Estimated cost \$0\.\d+ Tokens are billed to openai/);
    await expectAccessible(page);
    expect(provider.calls).toHaveLength(0);

    await pressRun(page);
    await expectText(rowOf(page, 0)).toBe("Report 0 1 1 0 exact F1 1.00");
    await expectText(rowOf(page, 1)).toBe("Report 1 1 3 +2 ±2 F1 0.50");
    await expectText(rowOf(page, 2)).toBe("Report 2 1 running");
    await expectText(region(page, "Runs")).toContain("2/3");
    held.resolve();
    await expectText(rowOf(page, 2)).toBe("Report 2 1 4 +3 ±3+ F1 0.40");
    await expectText(page.getByRole("article", { name: "v2" })).toMatch(
      /complete MAE 1\.67 .* exact: 1 ±1\/±2: 1 ±3\+: 1/,
    );
    await page.getByRole("button", { name: "v2, MAE 1.67, complete" }).waitFor();
    await expectAccessible(page);

    await region(page, "Results").getByRole("radio", { name: "F1" }).click();
    await expectText(rowOf(page, 1)).toBe("Report 1 1 0.50 partly");
    await page.getByRole("heading", { name: "F1 by Config Version" }).waitFor();
    await page.goBack();
    await expectText(rowOf(page, 1)).toBe("Report 1 1 3 +2 ±2 F1 0.50");
    expect(provider.calls).toHaveLength(3);
  });

  test("counts executions, gives the dispatch window, and will not launch past the cap", async () => {
    const { stack } = await reportStack(10);
    const page = await openConsole(stack, "", { expectedErrors: /status of 422/ });
    await page.getByLabel("Pacing").selectOption("throttle");
    await expectText(region(page, "Plan")).toContain("Dispatch window 46.8 s");
    await page.getByRole("checkbox", { name: "Report 0" }).uncheck();
    await page.getByLabel("Replicates").fill("12");
    await expectText(region(page, "New run")).toContain("9 cases × 12 = 108 executions");
    await expectText(page.getByRole("alert")).toContain("MAX_EVAL_EXECUTIONS_PER_LAUNCH is 100");
    expect(await page.getByRole("button", { name: "RUN", exact: true }).isDisabled()).toBe(true);
    await page.getByLabel("Concurrency Throttle").fill("61");
    await expectText(page.getByRole("alert")).toMatch(/^throttle_seconds: give 0 to 60 seconds.* pacing$/);
  });

  test("cancels a run, and resumes the rest", async () => {
    const { stack } = await reportStack(2);
    await stack.launch({ ...ON_OPENAI, throttle_seconds: 60 });
    const page = await openConsole(stack);
    await expectText(rowOf(page, 0)).toContain("exact");
    await expectText(rowOf(page, 1)).toBe("Report 1 1 pending");
    await page.getByRole("button", { name: "Cancel" }).click();
    await expectText(rowOf(page, 1)).toContain("failed: cancelled");
    await page.getByRole("button", { name: "Resume 1 execution" }).click();
    await expectText(rowOf(page, 1)).toContain("exact");
    await expectText(region(page, "Runs")).toContain("finished");
  });

  test("shows failures as failures, outside the mean, with an amber node that says why", async () => {
    const replies = [withExtras(0, 1), "I would rather not.", { fault: "quota" }];
    const { stack } = await reportStack(4, { reply: (call) => replies[reportNumberOf(call)] });
    await stack.run({ ...ON_OPENAI, cases: [urlOf(0), urlOf(1)] });
    await stack.run({ ...ON_OPENAI, cases: [urlOf(2)] });
    const page = await openConsole(stack);
    await expectText(rowOf(page, 1)).toBe("Report 1 1 failed: unparseable");
    await expectText(rowOf(page, 2)).toBe("Report 2 1 quota exceeded");
    await expectText(rowOf(page, 3)).toBe("Report 3 1 not run");
    await expectText(page.getByRole("list", { name: "Cases by score" })).toContain("failed: 2 not run: 1");
    await page.getByRole("button", { name: /^v2, MAE 1\.00/ }).hover();
    await expectText(page.getByRole("tooltip")).toContain(
      "Subset run: 3/4 Completed: 1/3 (2 failed, 0 pending) Model failures: 1/3 runs Quota exceeded: 1/3 runs",
    );
    await page.getByRole("radio", { name: "Failed" }).click();
    await expectText(region(page, "Results")).toContain("2 cases");
    await expectAccessible(page);

    await rowOf(page, 1).getByRole("link").click();
    await expectText(page.getByRole("dialog").getByRole("alert")).toContain("failed: unparseable");
    await page.getByRole("link", { name: "Messages" }).click();
    await expectText(region(page, "Agent: raw reply")).toContain("I would rather not.");
  });

  test("marks a throttled call, and pages through more versions than fit", async () => {
    const env = { RETRY_DEADLINE_SECONDS: "1" };
    const { stack } = await reportStack(1, { reply: () => ({ fault: "throttled" }), env });
    await stack.run(ON_OPENAI);
    const drafts = Array.from({ length: 20 }, (_, n) => ({ overrides: { prompts: { cmdline: { user: `${n}` } } } }));
    await Promise.all(drafts.map(stack.run));
    const page = await openConsole(stack);
    await expectText(page.getByRole("navigation", { name: "Versions shown" })).toBe("Showing 20 of 21 versions Older");
    await page.getByRole("link", { name: "Older" }).click();
    await expectText(rowOf(page, 0)).toBe("Report 0 1 TPM rate limit");
    await page.getByRole("button", { name: /^v2, no MAE, .*Rate-limited: 1\/1 runs/ }).waitFor();
    await page.getByRole("link", { name: "Newer" }).click();
    await expect.poll(() => rowOf(page, 0).getByRole("link").count(), { timeout: 30_000 }).toBe(20);
  });

  test("compares two versions, largest change first, and selects a version's cases again", async () => {
    const extras = { old: [0, 3, 0, 1], new: [1, 0, 0] };
    const { stack } = await reportStack(4, {
      reply: (call) => withExtras(reportNumberOf(call), extras[call.model][reportNumberOf(call)]),
    });
    await stack.run(onModel("old"));
    await stack.run({ ...onModel("new"), cases: [0, 1, 2].map(urlOf) });
    const page = await openConsole(stack);
    await page.getByRole("button", { name: "Compare Versions" }).click();
    const panel = region(page, "Compare Versions");
    await expectText(panel).toContain(
      "1.00 → 0.33 Item F1 0.80 → 0.89 Perfect matches 2 → 2 Improved 1 Regressed 1 Unchanged 1",
    );
    await expectText(panel.locator("tbody")).toBe(
      `Report 1 ${urlOf(1)} +3 F1 0.40 0 F1 1.00 Improved +3 Report 0 ${urlOf(0)} 0 F1 1.00 +1 F1 0.67 Regressed −1 ` +
        `Report 2 ${urlOf(2)} 0 F1 1.00 0 F1 1.00 Unchanged 0 Report 3 ${urlOf(3)} +1 F1 0.67 not run –`,
    );
    await panel.getByLabel("Version A").selectOption("3");
    await panel.getByLabel("Version B").selectOption("2");
    await page.reload();
    await expectText(panel).toContain("0.33 → 1.00");
    await expectAccessible(page);

    await page.getByRole("article", { name: "v3" }).getByRole("button", { name: "Re-run" }).click();
    await expectText(region(page, "Notifications")).toContain("Selected the 3 cases of v3");
    await expectText(region(page, "New run")).toContain("3 cases × 1 = 3 executions");
    await pressRun(page);
    await expectText(region(page, "Runs")).toMatch(/^Runs Run 3 finished .* v1 · 3 executions/);
    await expectText(rowOf(page, 3)).toBe("Report 3 1 not run 2 +1 ±1 F1 0.67 not run");
  });

  test("shows each replicate, and does not call errors that cancel out exact", async () => {
    const { stack } = await reportStack(1, { reply: ({ index }) => (index === 0 ? withExtras(0, 1) : itemsReply()) });
    await stack.run({ ...ON_OPENAI, replicates: 2 });
    const page = await openConsole(stack, "", { viewport: { width: 390, height: 800 } });
    await expectText(rowOf(page, 0).getByRole("link").first()).toBe("1 0 ±1 F1 0.33");
    await expectAccessible(page);
    await rowOf(page, 0).getByRole("link", { name: "Replicate 2" }).click();
    await expectText(page.getByRole("dialog")).toContain("Execution 2 of run 1");
    await page.getByRole("navigation", { name: "Replicates" }).getByRole("link", { name: "1" }).click();
    await expectText(page.getByRole("dialog")).toContain("Execution 1 of run 1");
  });

  test("shows the baseline before anything has run", async () => {
    const { stack: source, configDir } = await reportStack(2, { reply: () => withExtras(0, 1) });
    await source.run({ ...ON_OPENAI, experiment: "first", replicates: 2 });
    const { baseline } = (await source.call("GET", "/baseline/capture?experiment=first")).body;
    const { stack } = await reportStack(2, { configDir });
    expect((await stack.call("PUT", "/baseline", { baseline })).status).toBe(200);

    const page = await openConsole(stack);
    await expectText(page.getByRole("columnheader", { name: "Baseline" })).toContain("MAE 1.00");
    await expectText(page.getByRole("list", { name: "Legend" })).toContain("Baseline 1.00");
    await rowOf(page, 1).getByRole("link").click();
    await page.reload();
    await expectText(page.getByRole("dialog").getByRole("region", { name: "Missed" })).toContain(commandOf(1));
    await page.getByRole("heading", { name: "Replicates 1, 2 agree" }).waitFor();
    await expectAccessible(page);
  });

  test("exports a version's bundles as a zip, slim from the menu and full by a right-click", async () => {
    const { stack } = await reportStack(2);
    await stack.run(ON_OPENAI);
    const page = await openConsole(stack);
    await page.getByRole("button", { name: "Bundles" }).click();
    const [download] = await Promise.all([
      page.waitForEvent("download"),
      page.getByRole("button", { name: "Slim" }).click(),
    ]);
    const names = Object.keys(unzipSync(await readFile(await download.path())));
    expect(names.filter((name) => name.startsWith("article_"))).toHaveLength(2);
    expect(names).toContain("_prompts.json");

    const [request] = await Promise.all([
      page.waitForRequest(/export-link/),
      page.waitForEvent("download"),
      page.getByRole("button", { name: "Bundles" }).click({ button: "right" }),
    ]);
    expect(new URL(request.url()).searchParams.get("slim")).toBe("false");
  });

  test("draws and loads only the rows in view, which the arrow keys walk", async () => {
    const { stack } = await reportStack(160);
    await stack.run({ ...ON_OPENAI, cases: [0, 2, 159].map(urlOf) });
    const page = await openConsole(stack);
    await rowOf(page, 0).getByRole("link").focus();
    await page.keyboard.press("ArrowDown");
    await page.keyboard.press("Enter");
    await page.getByRole("dialog", { name: "Report 2" }).waitFor();
    await page.keyboard.press("Escape");
    await rowOf(page, 2).locator("a:focus").waitFor();

    const offsets: (string | null)[] = [];
    page.on("request", (request) => offsets.push(new URL(request.url()).searchParams.get("offset")));
    await region(page, "Results table").evaluate((table) => table.scrollTo(0, table.scrollHeight));
    await expectText(rowOf(page, 159)).toContain("exact");
    expect(await region(page, "Results").getByRole("row").count()).toBeLessThan(40);
    expect(offsets).toContain("150");
    expect(offsets).not.toContain("50");

    await page.getByLabel("Search the results").fill("report 15");
    await expectText(region(page, "Results")).toContain("11 cases");
  });

  test("says when a request fails, and what to do", async () => {
    const { stack } = await reportStack(1);
    const page = await openConsole(stack, "?dataset=nope", { expectedErrors: /Failed to load resource/ });
    await expectText(page.getByRole("main")).toContain("There is no dataset named nope");
    await page.route("**/matrix?*", (route) => route.abort());
    await page.getByLabel("Dataset").selectOption("cmdline");
    await expectText(page.getByRole("alert")).toContain("Could not load the results. The server did not answer");
    await page.unrouteAll();
    await page.getByRole("button", { name: "Try again" }).click();
    await expectText(region(page, "Results")).toContain("No results yet");

    // The launch arrives but its answer is lost, so the second press must not launch again.
    await page.route("**/runs", (route) => route.fetch().then(() => route.abort()), { times: 1 });
    await pressRun(page);
    await expectText(region(page, "Notifications")).toContain("The server did not answer");
    await pressRun(page);
    await expectText(region(page, "Runs")).toContain("Run 1 finished");
    expect((await stack.call("GET", "/runs")).body.runs).toHaveLength(1);
  });
});
