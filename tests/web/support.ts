import axe from "axe-core";
import type { Browser, BrowserContextOptions, Locator, Page } from "playwright-core";
import { afterAll, beforeAll, describe, expect, onTestFinished } from "vitest";
import { CONSOLE_PATH } from "../../infra/console-hosting.ts";
import { ensureConsoleBuilt } from "../../infra/local/console-build.ts";
import { CHROMIUM, launchChromium, NO_CHROMIUM } from "../support/browser.ts";

const PATIENCE_MS = 30_000;

let browser: Browser;

/** A suite with one browser. Without Chromium it is skipped, except in CI, where it fails. */
export function describeInBrowser(name: string, suite: () => void) {
  const isSkipped = !CHROMIUM && !process.env.CI;
  if (isSkipped) process.stderr.write(`Skipping "${name}". ${NO_CHROMIUM}.\n`);
  describe.skipIf(isSkipped)(name, () => {
    beforeAll(async () => {
      [browser] = await Promise.all([launchChromium(), ensureConsoleBuilt()]);
    });
    afterAll(() => browser?.close());
    suite();
  });
}

interface Visit extends BrowserContextOptions {
  /** Console errors that the test causes on purpose, such as a refused request. */
  expectedErrors?: RegExp;
}

/** The test fails on any uncaught error or console error, which is also how a CSP violation shows. */
export async function openConsole(stack: { url: string }, path = "", { expectedErrors, ...options }: Visit = {}) {
  const context = await browser.newContext({ viewport: { width: 1280, height: 900 }, ...options });
  context.setDefaultTimeout(PATIENCE_MS);
  const page = await context.newPage();
  const errors: string[] = [];
  page.on("pageerror", (error) => errors.push(String(error)));
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  onTestFinished(async () => {
    const unexpected = errors.filter((error) => !expectedErrors?.test(error));
    await context.close();
    expect(unexpected).toEqual([]);
  });
  await page.goto(`${stack.url}${CONSOLE_PATH}${path}`);
  return page;
}

/** Waits for an element's text, with its white space collapsed, as in `await expectText(row).toContain("failed")`. */
export function expectText(locator: Locator) {
  return expect.poll(async () => (await locator.innerText()).replace(/\s+/g, " ").trim(), { timeout: PATIENCE_MS });
}

/** No serious or critical axe finding in either theme, and nothing that makes the page itself scroll sideways. */
export async function expectAccessible(page: Page) {
  await page.evaluate(axe.source);
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme });
    const { violations } = await page.evaluate<axe.AxeResults>("axe.run({ preload: false })");
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    expect(serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${colorScheme} ${id}: ${html}`))).toEqual([]);
  }
  expect(await page.evaluate("document.documentElement.scrollWidth <= innerWidth")).toBe(true);
}
