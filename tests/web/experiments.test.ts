import { readFile } from "node:fs/promises";
import { expect, test } from "vitest";
import { commandOf, itemsReply, reportNumberOf, reportStack, rightAnswer } from "../support/reports.ts";
import { button, downloadBy, link, PHONE, region } from "./locators.ts";
import { describeInBrowser, expectAccessible, expectText, openConsole } from "./support.ts";

const MARKUP = "<img src=x onerror=alert(1)>.exe /q";
const promptOf = (system: string) => ({ provider: "openai", prompts: { cmdline: { system } } });

/** Under the edited prompt report 0 breaks, report 1 is mended, and report 2 is cut off. */
function reply(call) {
  const n = reportNumberOf(call);
  if (!call.text.includes("Be bold")) return n === 1 ? itemsReply() : rightAnswer(call);
  if (n === 2) return { text: "{", finish: "length" };
  return n === 0 ? itemsReply(MARKUP) : rightAnswer(call);
}

async function twoExperiments(count: number) {
  const { stack } = await reportStack(count, { reply });
  await stack.run({ experiment: "main", overrides: promptOf("List commands.\nBe careful with them.") });
  const { body } = await stack.call("GET", "/baseline/capture?experiment=main");
  await stack.call("PUT", "/baseline", { baseline: body.baseline });
  await stack.run({ experiment: "try/bold & brief", overrides: promptOf("List commands.\nBe bold with them.") });
  return stack;
}

describeInBrowser("the Experiments pages", () => {
  test("lead from the list to a regression's execution in two clicks, and Back returns", async () => {
    const stack = await twoExperiments(5);
    const page = await openConsole(stack, "/experiments");
    const row = page.getByRole("row", { name: /try\/bold/ });
    await expectText(row).toMatch(
      /1 of 5 failed .* inconclusive 2 regressions 1 improvement 0\.750 4 cases, 1 dataset .* \$0\.\d+$/,
    );
    await expectAccessible(page);

    await link(row, "2 regressions").click();
    const cases = region(page, "Cases").getByRole("listitem");
    await expectText(region(page, "Verdict")).toContain("2 regressions, 1 improvement; the total is inconclusive");
    await expectText(cases.first()).toContain(`Lost ${commandOf(0)} New extra ${MARKUP}`);
    await expectText(cases.last()).toMatch(/Report 2 .* model failed Note truncated/);
    expect(await cases.count()).toBe(2);
    expect(await region(page, "What changed").locator("mark").allInnerTexts()).toEqual(["careful", "bold"]);
    await expectAccessible(page);

    await link(cases.first(), /0\.00$/).click();
    await expectText(page.getByRole("dialog")).toContain(MARKUP);
    await page.goBack();
    await link(page, "Improvements 1").click();
    await page.reload();
    await expectText(cases).toContain(`Gained ${commandOf(1)}`);
    await page.goBack();
    await expectText(page.locator("[aria-label='Filter by outcome'] [aria-current=true]")).toBe("Regressions 2");
  });

  test("draw the server's interval, and compare any two sides either way round", async () => {
    const stack = await twoExperiments(30);
    const page = await openConsole(stack, "/experiments/runs");
    await page.getByLabel("Compare run 2").check();
    await page.getByLabel("Compare run 1").check();
    await expectAccessible(page);
    await link(page, "Compare run 2 with run 1").click();

    const { interval } = (await stack.call("GET", "/verdict?baseline=run:1&candidate=run:2")).body.overall;
    const drawing = region(page, "Verdict").getByRole("img");
    await expectText(region(page, "Verdict")).toContain(
      `95% interval −${(-interval.low).toFixed(3)} to +${interval.high.toFixed(3)}`,
    );
    const reach = Number(await drawing.locator("text").last().textContent());
    const left = Number.parseFloat(await drawing.locator("rect").getAttribute("x"));
    expect((left / 50 - 1) * reach).toBeCloseTo(interval.low);

    await link(page, "Next").click();
    await expectText(page.getByRole("navigation", { name: "Pages of cases" })).toContain("26–30 of 30");
    await button(page, "Swap sides").click();
    await expectText(region(page, "Verdict")).toContain("run 1 against run 2");
    await page.getByLabel("Baseline", { exact: true }).selectOption({ label: "An older one…" });
    await page.keyboard.type("main\n");
    await expectText(region(page, "Verdict")).toMatch(/run 1 against experiment main .* 0 regressions, 0 improvements/);

    expect(await readFile(await downloadBy(button(page, "Markdown")), "utf8")).toContain("0 regressions");
  });

  test("show an experiment's coverage, and an unknown cost as unknown, on a phone", async () => {
    const stack = await twoExperiments(4);
    const overrides = { ...promptOf("Be bold."), model: "our-own-model" };
    await stack.run({ experiment: "unpriced", overrides });
    const page = await openConsole(stack, "/experiments/view?name=unpriced", PHONE);
    await expectText(page.getByRole("row", { name: /cmdline/ })).toMatch(
      /our-own-model · 1 run .* 3\/4 model failed: 1 .* unknown$/,
    );
    await expectText(region(page, "Cost and latency")).toContain("Cost per 1,000 cases unknown");
    await expectAccessible(page);
    await link(page, "See the cases").click();
    await expectText(region(page, "What changed")).toContain("→ our-own-model");
    await expectAccessible(page);

    await page.goto(page.url().replace(/compare.*/, "baseline"));
    await expectText(page.getByRole("row", { name: /cmdline/ })).toMatch(/F1 0\.750 .* 4\/4 .* main /);
    await expectAccessible(page);
  });

  test("say what to do when there is nothing to show", async () => {
    const { stack } = await reportStack(1);
    const page = await openConsole(stack, "/experiments", { expectedErrors: /status of 404/ });
    await expectText(page.getByRole("main")).toContain("plumbline run --name");
    await link(page, "Compare any two").click();
    await expectText(page.getByRole("main")).toContain("Choose two sides");
    await page.goto(page.url().replace(/\?.*/, "?a=v1&b=nothing"));
    await expectText(page.getByRole("alert")).toContain('Nothing is called "nothing"');
  });
});
