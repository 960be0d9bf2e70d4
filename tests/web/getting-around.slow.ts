import { expect, test } from "vitest";
import { ON_OPENAI, reportStack } from "../support/reports.ts";
import { button, link, region } from "./locators.ts";
import { describeInBrowser, expectText, openConsole } from "./support.ts";

async function twoVersions(cases: number) {
  const { stack } = await reportStack(cases);
  await stack.run({});
  await stack.run(ON_OPENAI);
  return stack;
}

describeInBrowser("getting around", () => {
  test("a new page opens at its top, and Back and a reload return to the place that was left", async () => {
    const page = await openConsole(await twoVersions(12), "?compare=open");
    const expectScroll = () => expect.poll(() => page.evaluate("scrollY"), { timeout: 30_000 });
    await region(page, "Compare Versions").getByRole("table").waitFor();
    await link(page, "Open the verdict").focus();
    const left = await page.evaluate("scrollY");
    expect(left).toBeGreaterThan(300);
    await page.keyboard.press("Enter");
    await region(page, "Verdict").waitFor();
    await expectScroll().toBe(0);
    await page.goBack();
    await expectScroll().toBe(left);
    await page.reload();
    await expectScroll().toBe(left);
  });

  test("Tab leaves the results table in one press, either way", async () => {
    const page = await openConsole(await twoVersions(4));
    const table = region(page, "Results table");
    await table.getByRole("link").nth(3).focus();
    await page.keyboard.press("Tab");
    await expectText(page.locator(":focus")).toBe("Aggregate Scores");
    await table.getByRole("link").nth(3).focus();
    await page.keyboard.press("Shift+Tab");
    expect(await page.locator(":focus").getAttribute("aria-label")).toBe("Results table");
  });

  test("an outage is announced while it lasts, and what it broke then loads by itself", async () => {
    const stack = await twoVersions(2);
    await stack.launch({ ...ON_OPENAI, throttle_seconds: 60 });
    const page = await openConsole(stack, "", { expectedErrors: /Failed to load resource/ });
    await button(page, "Cancel").waitFor();
    await page.getByRole("article", { name: "v1" }).waitFor();
    await page.route("**/api/**", (route) => route.abort());
    await button(page, "Compare Versions").click();
    await expectText(region(page, "Notifications")).toContain("This page may be out of date");
    await expectText(region(page, "Compare Versions")).toContain("Could not load the comparison");
    await page.unrouteAll();
    await expectText(region(page, "Compare Versions")).toContain("Perfect matches");
    await expectText(region(page, "Notifications")).toBe("");
  });

  test("an address that names nothing offers a way out, and no retry", async () => {
    const page = await openConsole(await twoVersions(1), "/config/99", { expectedErrors: /status of 404/ });
    await expectText(page.getByRole("alert")).toMatch(/no config version 99 Start over$/);
    await link(page, "Start over").click();
    await page.getByRole("heading", { name: "Version 1" }).waitFor();
  });
});
