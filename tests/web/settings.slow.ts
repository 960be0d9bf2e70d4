import { expect, test } from "vitest";
import { recordAudit } from "../../shared/store/audit.ts";
import { sharedStack } from "../access/deployment.ts";
import { button, link, PHONE, region } from "./locators.ts";
import { describeInBrowser, expectAccessible, expectText, openConsole } from "./support.ts";

describeInBrowser("the Settings page", () => {
  const deploy = sharedStack();

  test("edits a price without losing its other rates, and goes back to the folder's", async () => {
    const { stack } = await deploy();
    const prices = async () => (await stack.call("GET", "/prices")).body.prices;
    const { key, price } = (await prices()).find((row) => row.price?.long_input);
    const stored = async () => (await prices()).find((row) => row.key === key).price;
    const page = await openConsole(stack, "/settings");
    await link(page, `Edit ${key}`).click();
    await page.getByRole("group", { name: "Usual rates" }).getByLabel("Input").fill("0.125");
    await expectAccessible(page);
    await button(page, "Save").click();
    await expectText(page.getByRole("row").nth(1)).toContain(`${key} edited $0.125`);
    expect(await stored()).toEqual({ ...price, input: 0.125 });
    await expectAccessible(page);

    await link(page, `Edit ${key}`).click();
    await button(page, "Go back to config/").click();
    await expect.poll(stored).toEqual(price);
  });

  test("prices a new model, and finds that in the audit log after paging", async () => {
    const { stack } = await deploy();
    const page = await openConsole(stack, "/settings?edit=new", PHONE);
    const dialog = page.getByRole("dialog");
    await dialog.getByLabel("Provider").selectOption("openai");
    await dialog.getByLabel("Model").fill("our-own-model");
    await dialog.getByLabel("Input", { exact: true }).fill("1");
    await dialog.getByLabel("Output").fill("2");
    await button(page, "Save").click();
    await expectText(region(page, "Notifications")).toContain("Saved the price of openai/our-own-model");

    for (let n = 0; n < 50; n++) await recordAudit(stack.services, { action: "later", caller: "lin", details: { n } });
    const newest = page
      .getByRole("row")
      .filter({ has: page.locator("time") })
      .first();
    await link(page, "Audit log").click();
    await expectText(newest).toContain("lin later n 49");
    await link(page, "Older").click();
    await page.reload();
    await expectText(newest).toContain("local config.price_edited key openai/our-own-model");
    await expectAccessible(page);
  });

  test("every page tells a lesser role what it may not do", async () => {
    const deployment = await deploy();
    const edits = { CmdlineExtract: { prompt: { task: "Another task." } } };
    const { version } = (await deployment.stack.call("POST", "/config/versions", { edits })).body;
    deployment.issuer.state.user = { sub: "lin", groups: ["viewer"] };
    const page = await openConsole(deployment, "/settings?edit=new");
    const main = page.getByRole("main");
    await expectText(main).toContain("Editing a price needs the admin role, and yours is viewer; ask an admin.");
    expect(await page.getByRole("dialog").count()).toBe(0);

    await link(page, "Config").click();
    await link(page, new RegExp(`^v${version} `)).click();
    await expectText(main).toMatch(
      /Making a version active needs the admin role.* Editing an agent needs the operator/,
    );
    await link(page, "Datasets").click();
    await link(page, "docs-assistant").click();
    await link(page, "Add a case").click();
    await expectText(main).toContain("Adding a case needs the operator role");
  });
});
