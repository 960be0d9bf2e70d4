import type { Locator, Page } from "playwright-core";

const byRole = (role: Parameters<Page["getByRole"]>[0]) => (within: Page | Locator, name: string | RegExp) =>
  within.getByRole(role, { name, exact: typeof name === "string" });

export const region = byRole("region");
export const link = byRole("link");
export const button = byRole("button");

export const PHONE = { viewport: { width: 390, height: 800 } };

/** Clicks, and gives the path of the file that the browser then saves. */
export async function downloadBy(control: Locator) {
  const [saved] = await Promise.all([control.page().waitForEvent("download"), control.click()]);
  return saved.path();
}
