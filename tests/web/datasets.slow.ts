import { execFileSync } from "node:child_process";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { commandOf, reports, urlOf, writeReports } from "../support/reports.ts";
import { scratchDir, testStack } from "../support/stack.ts";
import { button, downloadBy, link, PHONE, region } from "./locators.ts";
import { describeInBrowser, expectAccessible, expectText, openConsole } from "./support.ts";

const PROSE = "The rest of this report is long enough to be no stub. ".repeat(30);

/** A stack on a repository's config folder, and the way to apply a patch to it. */
async function repositoryStack(entries) {
  const root = await scratchDir();
  execFileSync("git", ["init", "--quiet"], { cwd: root });
  const padded = entries.map((entry) => ({ ...entry, content: `${entry.content}\n${PROSE}` }));
  const stack = await testStack({ configDir: await writeReports(join(root, "config"), padded) });
  return { stack, apply: (patch: string) => execFileSync("git", ["apply", patch], { cwd: root }) };
}

describeInBrowser("the Datasets pages", () => {
  test("page and search the cases, and load an article only when it is opened", async () => {
    const { stack } = await repositoryStack(reports(120));
    const page = await openConsole(stack, "/datasets");
    const opened: string[] = [];
    page.on("request", (request) => opened.push(...new URL(request.url()).searchParams.getAll("id")));
    await link(page, "cmdline").waitFor();
    await expectAccessible(page);
    await link(page, "cmdline").click();
    await expectText(region(page, "Cases")).toContain("1–50 of 120");
    await expectText(region(page, "Labels")).toContain(commandOf(0));
    await link(page, "Next").click();
    await link(page, /^Report 77 /).click();
    await link(region(page, "Labels"), commandOf(77)).click();
    await expectText(page.locator("mark[aria-current=true]")).toBe(commandOf(77));
    expect(opened).toEqual([urlOf(0), urlOf(77)]);
    await expectAccessible(page);

    await page.getByLabel("Find a case or label").fill("host119.");
    await page.reload();
    await expectText(region(page, "Cases").getByRole("listitem")).toContain("Report 119");
  });

  test("audit the labels, and give a patch that mends only the chosen ones", async () => {
    const [first, second] = reports(2);
    const { stack, apply } = await repositoryStack([
      { ...first, items: [commandOf(0), commandOf(0)] },
      { ...second, count: 4 },
    ]);
    const page = await openConsole(stack, "/datasets/cmdline/audit", PHONE);
    const findings = page.getByRole("list", { name: "Findings" }).getByRole("listitem");
    await link(page, "Duplicate 1").click();
    await expectText(findings.locator("blockquote")).toContain(`The operator ran: ${commandOf(0)}`);
    await findings.getByRole("checkbox").check();
    apply(await downloadBy(button(page, "Download the patch")));
    await expectText(page.getByRole("main")).toContain("git apply cmdline-labels.patch");
    await expectAccessible(page);

    await link(page, "All 2").click();
    await page.reload();
    await expectText(findings).toMatch(/^Count disagrees Report 1 .* Set the count to 1$/);
  });

  test("add an article as a patch", async () => {
    const { stack, apply } = await repositoryStack(reports(1));
    const page = await openConsole(stack, "/datasets/cmdline/add");
    await page.getByLabel("URL").fill(urlOf(9));
    await page.getByLabel("Title").fill("Report 9");
    await page.getByLabel("Text").fill("They ran whoami /all and net user.");
    await page.getByLabel("Expected items").fill("whoami /all\n\nnet user\n");
    apply(await downloadBy(button(page, "Download the patch")));
    await expectAccessible(page);
    const { body } = await stack.call("GET", `/datasets/cmdline/case?id=${urlOf(9)}`);
    expect(body).toMatchObject({ title: "Report 9", expected_count: 2, expected_items: ["whoami /all", "net user"] });
  });

  test("add an assistant's case, export it and remove it", async () => {
    const stack = await testStack();
    const page = await openConsole(stack, "/datasets/docs-assistant/add");
    await page.getByLabel("Id", { exact: true }).fill("added/resume");
    await page.getByLabel("Prompt").fill("How do I <resume> a run?");
    await button(page, "Add a check").click();
    const [says, searched] = [1, 2].map((n) => page.getByRole("group", { name: `Check ${n}` }));
    await says.getByLabel("Name").fill("says-how");
    await says.getByLabel("All of these").fill("resume\nrun");
    await searched.getByLabel("Name").fill("searched");
    await searched.getByLabel("Rule").selectOption("tool_called");
    await searched.getByLabel("Tool", { exact: true }).fill("search_docs");
    await searched.getByLabel("With arguments").fill("{query");
    await button(page, "Add the case").click();
    await expectText(page.getByRole("alert")).toContain("The arguments field of searched is not JSON");
    await expectAccessible(page);
    await searched.getByLabel("With arguments").fill('{"id": 1234567890123456789}');
    await button(page, "Add the case").click();
    await expectText(page.getByRole("alert")).toContain("searched: id: 1234567890123456789 would be read as");
    await searched.getByLabel("With arguments").fill('{"query": "resume"}');
    await button(page, "Add the case").click();
    await expectText(region(page, "Prompt")).toContain("How do I <resume> a run?");
    await expectAccessible(page);

    const { cases } = parse(await readFile(await downloadBy(button(page, "Export added cases")), "utf8"));
    const checks = [
      { name: "says-how", answer_contains: ["resume", "run"] },
      { name: "searched", tool_called: "search_docs", arguments: { query: "resume" } },
    ];
    expect(cases).toMatchObject([{ id: "added/resume", checks }]);

    await button(page, "Remove").click();
    await button(page, "Remove the case").click();
    await expectText(region(page, "Notifications")).toContain("Removed added/resume");
    expect(await button(page, "Export added cases").count()).toBe(0);
  });
});
