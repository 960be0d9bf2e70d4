import { expect, test } from "vitest";
import { CONSOLE_PATH } from "../../infra/console-hosting.ts";
import { sharedStack } from "../access/deployment.ts";
import { describeInBrowser, expectAccessible, expectText, openConsole } from "./support.ts";

const REFUSED_REQUEST = /status of 40[013]/;

describeInBrowser("signing in to the console", () => {
  const deploy = sharedStack();
  const button = (page, name) => page.getByRole("button", { name, exact: typeof name === "string" });
  const accountButton = (page) => button(page, /@example.com/);
  const countOf = ({ calls }, name) => calls.filter((call) => call === name).length;

  test("a deep link survives sign-in, a reload keeps the session, and sign-out ends it", async () => {
    const deployment = await deploy();
    const { issuer } = deployment;
    const link = "/datasets?dataset=cmdline&note=a%26b#labels";
    const page = await openConsole(deployment, link);
    await expectText(accountButton(page)).toBe("ada@example.com admin");
    expect(page.url()).toBe(`${deployment.url}${CONSOLE_PATH}${link}`);
    await expectText(page.locator("nav[aria-label=Sections] [aria-current]")).toBe("Datasets");

    await page.reload();
    await accountButton(page).click();
    await button(page, "Sign out").click();
    await button(page, "Sign in").waitFor();
    expect([countOf(issuer, "authorize"), countOf(issuer, "logout"), issuer.refreshTokens.size]).toEqual([1, 1, 0]);
    await expectAccessible(page);

    issuer.state.user = { sub: "lin", groups: ["viewer"] };
    await button(page, "Sign in").click();
    await accountButton(page).click();
    await expectText(page.getByRole("dialog")).toMatch(/lin@example.com\. You can read results and plan runs\.$/);
  });

  test("an admin makes a token, sees it once, and revokes it", async () => {
    const deployment = await deploy();
    const page = await openConsole(deployment, "/settings", { viewport: { width: 390, height: 800 } });
    await accountButton(page).click();
    const dialog = page.getByRole("dialog");
    await dialog.getByLabel("Name").fill("nightly ci");
    await dialog.getByLabel("Role").selectOption("operator");
    await button(page, "Create token").click();
    const secret = await dialog.locator("pre").innerText();
    expect((await deployment.call(secret, "GET", "/me")).body.role).toBe("operator");
    await expectAccessible(page);

    await page.keyboard.press("Escape");
    await accountButton(page).click();
    await expectText(dialog).toContain("nightly ci");
    await expectText(dialog).not.toContain(secret);
    await button(page, "Revoke").click();
    await button(page, "Revoke for good?").click();
    await expectText(dialog).toContain("No tokens");
    expect((await deployment.call(secret, "GET", "/me")).status).toBe(401);
  });

  test("a session is renewed quietly, and when it cannot be, the page stays and says so", async () => {
    const deployment = await deploy();
    const { issuer } = deployment;
    const page = await openConsole(deployment, "/settings", { expectedErrors: REFUSED_REQUEST });
    await accountButton(page).waitFor();
    await page.clock.setSystemTime(Date.now() + 3_600_000);
    await accountButton(page).click();
    await expectText(page.getByRole("dialog")).toContain("No tokens");
    expect([countOf(issuer, "authorize"), countOf(issuer, "token")]).toEqual([1, 2]);
    await page.keyboard.press("Escape");

    issuer.refreshTokens.clear();
    await page.clock.setSystemTime(Date.now() + 7_200_000);
    await accountButton(page).click();
    await expectText(page.getByRole("complementary", { name: "Session" })).toContain("Your session has ended");
    await page.keyboard.press("Escape");
    await button(page, "Sign in").click();
    await expect.poll(() => page.url(), { timeout: 30_000 }).toMatch(/\/settings$/);
    await expect.poll(() => issuer.refreshTokens.size, { timeout: 30_000 }).toBe(1);
  });

  test("a reply to a sign-in that this tab did not start is never redeemed", async () => {
    const deployment = await deploy();
    const page = await openConsole(deployment, "?code=someone-elses&state=unknown");
    await expectText(page.getByRole("alert")).toContain("not started here");
    expect(page.url()).not.toContain("code=");
    expect(countOf(deployment.issuer, "token")).toBe(0);
  });

  test.each([
    [null, "access_denied"],
    [{ sub: "guest", groups: [] }, "no role"],
  ])("a refusal is shown, with no second trip to the issuer (%j)", async (user, reason) => {
    const deployment = await deploy();
    deployment.issuer.state.user = user;
    const page = await openConsole(deployment, "", { expectedErrors: REFUSED_REQUEST });
    await expectText(page.getByRole("alert")).toContain(reason);
    expect([await page.getByRole("navigation").count(), countOf(deployment.issuer, "authorize")]).toEqual([0, 1]);
  });

  test("the local server shows nothing of it", async () => {
    const page = await openConsole((await deploy()).stack, "/settings");
    await page.getByRole("navigation", { name: "Sections" }).waitFor();
    expect(await page.locator(".account button").count()).toBe(1);
    expect(await page.evaluate("sessionStorage.length")).toBe(0);
  });
});
