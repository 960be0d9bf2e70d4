import { expect, test } from "vitest";
import { itemsReply, reportStack, rightAnswer } from "../support/reports.ts";
import { button, link, PHONE, region } from "./locators.ts";
import { describeInBrowser, expectAccessible, expectText, openConsole } from "./support.ts";

describeInBrowser("the Config page", () => {
  test("edits an agent, runs it on chosen cases against the active one, and makes it active", async () => {
    const { stack, provider } = await reportStack(3, {
      reply: (call) => (call.text.includes("Report 0") ? itemsReply() : rightAnswer(call)),
    });
    const page = await openConsole(stack, "/config");
    await link(page, "In step with config/").waitFor();
    await expectAccessible(page);
    await link(page, "Edit").click();
    await page.getByLabel("Provider").selectOption("openai");
    const system = page.getByLabel("System prompt");
    await system.fill(`${await system.inputValue()}\nSkip <b>captions</b>.`);
    await page.reload();
    expect(await system.inputValue()).toContain("Skip <b>captions</b>.");
    await expectAccessible(page);
    await button(page, "Save and try it").click();

    await page.getByLabel("Report 2").uncheck();
    await expectText(region(page, "Plan")).toMatch(/Config v2 .*Estimated cost \$0\.\d+/);
    expect(provider.calls).toEqual([]);
    await button(page, "RUN").click();
    await expectText(page.getByRole("main")).toContain("The active v1 has not run cmdline");
    await page.getByRole("radio", { name: "v1, active" }).check();
    await expectText(region(page, "Plan")).toContain("Config v1");
    await button(page, "RUN").click();
    await expectText(region(page, "Verdict")).toMatch(/v2 against v1 See the cases 1 regression, .* 2 cases/);
    expect(provider.calls.map(({ text }) => text.includes("Skip <b>captions</b>."))).toEqual([true, true]);
    expect((await stack.call("GET", "/datasets")).body.active_version).toBe(1);
    await expectAccessible(page);

    await button(page, "Make active").click();
    await expectText(page.getByRole("dialog").locator("ins")).toBe("Skip <b>captions</b>.");
    await expectAccessible(page);
    await button(page, "Make v2 active").click();
    await link(page, "See how").click();
    await expectText(region(page, "Changed agents")).toContain("provider builtin → openai");
    await expectText(page.getByRole("main")).toContain(`plumbline config pull --server ${stack.url}`);
    await expectAccessible(page);
  });

  test("keeps a refused edit, and makes no version of an unchanged one", async () => {
    const { stack } = await reportStack(1);
    const page = await openConsole(stack, "/config/1?edit=1", { ...PHONE, expectedErrors: /status of 4(00|22)/ });
    await button(page, "Save and try it").click();
    await expectText(region(page, "Notifications")).toContain("Nothing differs from v1");
    await page.getByLabel("Temperature").fill("7");
    await button(page, "Save and try it").click();
    await expectText(page.getByRole("alert")).toContain("temperature");
    expect(await page.getByLabel("Temperature").inputValue()).toBe("7");
    await expectAccessible(page);
  });

  test("pages the versions, and shows the changes between any two", async () => {
    const { stack } = await reportStack(1);
    for (let n = 2; n <= 22; n++) {
      await stack.call("POST", "/config/versions", { edits: { CmdlineExtract: { prompt: { task: `- Task ${n}` } } } });
    }
    const page = await openConsole(stack, "/config/22/changes?from=21");
    await expectText(page.locator("del")).toBe("- Task 21");
    await expectText(page.locator("ins")).toBe("- Task 22");
    await expectAccessible(page);
    await link(page, "Older").click();
    await link(region(page, "Versions"), /^v2 /).click();
    await expectText(region(page, "From v1, the active one, to v2").locator("ins")).toBe("- Task 2");
  });
});
