import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { connect } from "../support/mcp.ts";
import { itemsReply, ON_OPENAI, reportStack, testProvider, urlOf, writeReports } from "../support/reports.ts";
import { scratchDir, testStack } from "../support/stack.ts";
import { describeInBrowser, expectAccessible, expectText, openConsole } from "./support.ts";

const HOSTILE = `<img src=x onerror="document.title='owned'"><script>document.title='owned'</script>`;

const PROPOSAL = {
  summary: `The prompt lacks a rule. ${HOSTILE}`,
  failure_category: "prompt_gap",
  confidence: 0.8,
  run_signals: {
    truncation_detected: true,
    context_pressure: "low",
    contract_compliance: "full",
    finish_reason: "stop",
    token_utilization_pct: 3,
  },
  root_causes: [{ cause: "No rule on wrapped lines", evidence: "One item wraps.", severity: "high" }],
  recommendations: [{ type: "prompt_edit", action: "Add the rule.", rationale: "The contract has it.", priority: 1 }],
  contract_violations: [],
};

const region = (page: Page, name: string) => page.getByRole("dialog").getByRole("region", { name, exact: true });

async function stackOn(content: string, items: string[], reply: string) {
  const configDir = await writeReports(await scratchDir(), [{ n: 0, content, items }]);
  const { stack } = await reportStack(0, { configDir, reply: () => reply });
  await stack.run(ON_OPENAI);
  return stack;
}

describeInBrowser("an execution's detail", () => {
  test("loads only when opened, has its own URL, and marks each item in the article", async () => {
    const content = "First:\nwhoami /all\nThen:\nnet user /domain\nAnd:\nipconfig /all\nDone.";
    const reply = itemsReply("whoami /all", "ipconfig /all", "made-up.exe /x");
    const page = await openConsole(await stackOn(content, ["whoami /all", "net user /domain"], reply));
    const cell = page.getByRole("table").getByRole("link");
    await cell.waitFor();
    const loaded = await page.evaluate(() => performance.getEntriesByType("resource").map(({ name }) => name));
    expect(loaded.filter((url) => url.includes("/executions/"))).toEqual([]);

    await cell.click();
    await page.reload();
    await expectText(region(page, "Extra")).toBe("Extra 2 ipconfig /all made-up.exe /x not in the article");
    const marks = await page.locator("mark").evaluateAll((all) => all.map((mark) => [mark.title, mark.textContent]));
    expect(marks).toEqual([
      ["Matched", "whoami /all"],
      ["Missed", "net user /domain"],
      ["Extra", "ipconfig /all"],
    ]);
    expect(await region(page, "Article text").textContent()).toBe(content);
    await region(page, "Missed").getByRole("button").click();
    await expectText(page.locator("mark[aria-current=true]")).toBe("net user /domain");
    await expectAccessible(page);

    await page.getByRole("link", { name: "Messages" }).click();
    await expectText(region(page, "Agent: user message")).toContain(
      `title_url_header Title: Report 0 URL: ${urlOf(0)}`,
    );
    await expectAccessible(page);
    await page.getByRole("link", { name: "Attempts and trace" }).click();
    await expectText(region(page, "Attempts")).toMatch(/1\. target .* answered 200/);
    await expectText(region(page, "Trace")).toContain("chat");
    await expectAccessible(page);

    const [download] = await Promise.all([
      page.waitForEvent("download"),
      page.getByRole("button", { name: "Export Bundle" }).click(),
    ]);
    const bundle = JSON.parse(await readFile(await download.path(), "utf8"));
    expect(download.suggestedFilename()).toBe(`eval_bundle_exec1_CmdlineExtract_${bundle.bundle_id}.json`);

    for (let step = 0; step < 3; step++) await page.goBack();
    await page.getByRole("dialog").waitFor({ state: "detached" });
  });

  test("keeps markup in a case and in a reply as text", async () => {
    const stack = await stackOn(`Ran ${HOSTILE} twice.`, [HOSTILE], itemsReply(HOSTILE));
    const page = await openConsole(stack, "?execution=1");
    await expectText(page.locator("mark")).toBe(HOSTILE);
    await expectText(region(page, "Matched")).toContain(HOSTILE);
    await page.getByRole("link", { name: "Messages" }).click();
    await expectText(region(page, "Agent: user message")).toContain(HOSTILE);
    expect(await page.locator("main :is(img, script)").count()).toBe(0);
    expect(await page.title()).toBe("Evals · Plumbline");
  });

  test("shows a direction override, and does not obey it", async () => {
    const command = "start \u202Egnp.exe /q";
    const page = await openConsole(
      await stackOn(`Ran ${command} once.`, [command], itemsReply(command)),
      "?execution=1",
    );
    await expectText(region(page, "Matched")).toContain("start ⟨U+202E⟩gnp.exe /q");
    expect(await page.getByRole("dialog").textContent()).not.toContain("\u202E");
  });

  test("gives the prompt to copy, and shows diagnoses saved over MCP, newest first", async () => {
    const { stack } = await reportStack(1);
    await stack.run(ON_OPENAI);
    const permissions = ["clipboard-read", "clipboard-write"];
    const page = await openConsole(stack, "?execution=1&execution_tab=diagnoses", { permissions });
    await expectText(page.getByRole("dialog")).toContain("No diagnosis yet");
    await page.getByRole("button", { name: "How to Diagnose" }).click();
    await page.getByRole("button", { name: "Copy" }).click();
    await expectText(page.getByRole("dialog", { name: "How to Diagnose" })).toContain("Copied");
    expect(await page.evaluate(() => navigator.clipboard.readText())).toBe("Diagnose execution 1 for CmdlineExtract.");
    await page.keyboard.press("Escape");

    const mcp = await connect(stack.url, "2.x");
    const subject = { execution_id: 1, agent_name: "CmdlineExtract" };
    for (const authored_by of ["first agent", "second agent"]) {
      const { evidence_sha256 } = await mcp.whole("get_eval_diagnosis_context", subject);
      const save = { ...subject, diagnosis: PROPOSAL, evidence_sha256, authored_by, confirmed_by_user: true };
      expect(await mcp.call("save_eval_diagnosis", save)).toMatchObject({ saved: true });
    }
    const newest = page.getByRole("dialog").getByRole("article").first();
    await expectText(newest).toMatch(/^Diagnosis 2 prompt gap 80% confident second agent/);
    await expectText(newest).toContain(HOSTILE);
    await expectText(newest).toMatch(/Run signals Truncation detected \(bad\) Finish reason stop .* Root causes high/);
    await expectAccessible(page);
  });

  test("credits a legacy file's diagnosis to its model", async () => {
    const dataDir = await scratchDir();
    const legacy = {
      agent_name: "CmdlineExtract",
      summary: "Old news.",
      provider_used: "openai",
      model_used: "gpt-4o",
    };
    await mkdir(join(dataDir, "diagnoses"));
    await writeFile(join(dataDir, "diagnoses/3468_CmdlineExtract_0a1b2c3d.json"), JSON.stringify(legacy));
    const { stack } = await reportStack(1, { dataDir });
    await stack.run(ON_OPENAI);
    const page = await openConsole(stack, "?execution=1&execution_tab=diagnoses");
    await page.getByRole("button", { name: "Unattached diagnoses" }).click();
    await expectText(region(page, "Unattached diagnoses")).toMatch(/openai \/ gpt-4o \(legacy\) .* Old news\./);
  });

  test("draws process lineage as a tree", async () => {
    const links = [
      ["winword.exe", "cmd.exe"],
      ["cmd.exe", "whoami.exe"],
    ];
    const reply = JSON.stringify({ process_lineage: links.map(([parent, child]) => ({ parent, child })) });
    const stack = await testStack({ env: (await testProvider({ reply: () => reply })).env });
    const { articles } = (await stack.call("GET", "/subagent-eval-articles?subagent=process_lineage")).body;
    const empty = articles.find(({ expected_count }) => expected_count === 0);
    await stack.run({ ...ON_OPENAI, datasets: ["process_lineage"], cases: [empty.url] });
    const page = await openConsole(stack, "?execution=1");
    await expectText(region(page, "Process lineage").locator("li li li")).toBe("whoami.exe extra");
  });

  test("shows an assistant's checks, then the judge, then spans that sort by tokens", async () => {
    const configDir = await scratchDir();
    const checks = [
      { name: "says-prune", answer_contains: "prune" },
      { name: "says-admin", answer_contains: "admin" },
    ];
    const dataset = {
      target: { type: "model", agent: "CmdlineExtract" },
      judge: { provider: "openai", model: "judge" },
      cases: [{ id: "retention", prompt: "How long are bundles kept?", checks }],
    };
    await mkdir(join(configDir, "datasets"));
    await writeFile(join(configDir, "datasets/helper.yaml"), stringify(dataset));
    await writeFile(join(configDir, "agents.yaml"), stringify({ defaults: { provider: "openai" } }));
    const grade = { text: '{"score": 0.5, "explanation": "It leaves out who."}', usage: { input: 9000, output: 10 } };
    const provider = await testProvider({ reply: ({ model }) => (model === "judge" ? grade : "Until you prune.") });
    const stack = await testStack({ configDir, env: provider.env });
    await stack.run({});

    const page = await openConsole(stack);
    await page.getByRole("link", { name: "50% fail" }).click();
    await expectText(page.getByRole("dialog")).toMatch(
      /Checks 2 fail says-admin .*pass says-prune The judge's explanation 0\.50 It leaves out who\. Trace .*Timeline/,
    );
    await page.getByRole("button", { name: "Tokens" }).click();
    await expectText(region(page, "Spans table").locator("tbody tr").first()).toMatch(/judge 9,010/);
    await expectAccessible(page);
  });

  test("says so when there is no such execution", async () => {
    const { stack } = await reportStack(1);
    const page = await openConsole(stack, "?execution=77", { expectedErrors: /status of 404/ });
    await expectText(page.getByRole("alert")).toContain("There is no execution 77");
  });
});
