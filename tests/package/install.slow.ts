import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { cp, mkdir, mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { PACKAGE_ROOT } from "../../shared/package-root.ts";
import { testProvider } from "../support/reports.ts";

const scratch = await mkdtemp(join(tmpdir(), "plumbline-package-"));
afterAll(() => rm(scratch, { recursive: true, force: true }));

/** None of this checkout's programs. */
const folders = process.env.PATH?.split(delimiter).filter((folder) => !folder.includes("node_modules"));
const env = { ...process.env, PATH: folders?.join(delimiter), NODE_ENV: undefined, NODE_PATH: undefined };

async function run(cwd: string, [command = "", ...args]: string[], variables = {}) {
  const options = { cwd, env: { ...env, ...variables }, maxBuffer: 100e6 };
  const { stdout } = await promisify(execFile)(command, args, options).catch((error) => {
    throw new Error(`${error.message}\n${error.stdout}`);
  });
  return stdout;
}

const repository = join(scratch, "repository");

// A repository of its own takes in uncommitted work, and keeps the build out of the checkout.
beforeAll(async () => {
  const listed = await run(PACKAGE_ROOT, ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
  for (const path of listed.split("\0").filter((each) => each && existsSync(join(PACKAGE_ROOT, each)))) {
    await cp(join(PACKAGE_ROOT, path), join(repository, path));
  }
  const git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
  for (const args of [["init"], ["add", "."], ["commit", "-m", "All"]]) await run(repository, [...git, ...args]);
});

async function tarball() {
  await run(repository, ["npm", "ci", "--prefer-offline"]);
  expect(["dist", "web/dist"].filter((built) => existsSync(join(repository, built)))).toEqual([]);
  const [{ filename }] = JSON.parse(await run(repository, ["npm", "pack", "--json"]));
  // The build that packing left behind must not stand in for the sources.
  await writeFile(join(repository, "dist/cli.js"), "throw new Error('stale')");
  expect(await run(repository, ["node", "bin/plumbline.js", "--help"])).toContain("Usage: plumbline");
  return join(repository, filename);
}

describe.each([
  ["a tarball", tarball],
  ["a git URL", async () => `git+file://${repository}`],
])("installed from %s", (source, addressOf) => {
  const project = join(scratch, source.replaceAll(" ", "-"));
  const command = join(project, "node_modules/.bin/plumbline");
  const plumbline = (args: string[], variables = {}) => run(project, [command, ...args], variables);

  beforeAll(async () => {
    await mkdir(project);
    await writeFile(join(project, "package.json"), JSON.stringify({ private: true, type: "module" }));
    await run(project, ["npm", "install", "--prefer-offline", "--no-audit", await addressOf()]);
  });

  it("brings no CDK, build tool or source", () => {
    const unwanted = [
      "aws-cdk-lib",
      "constructs",
      "esbuild",
      "vite",
      "typescript",
      "plumbline/web/src",
      "plumbline/cli",
    ];
    expect(unwanted.filter((name) => existsSync(join(project, "node_modules", name)))).toEqual([]);
  });

  it("runs the shipped datasets, the example assistant's among them", async () => {
    const { runs, results } = JSON.parse(await plumbline(["run", "--json"]));
    expect(runs.map((each) => each.dataset)).toEqual(expect.arrayContaining(["cmdline", "docs-assistant"]));
    expect(new Set(results.map((each) => each.status))).toEqual(new Set(["completed"]));
    expect(results.find((each) => each.case_id === "providers/ollama").passed).toBe(1);
  });

  it("writes a starter config, and runs it on a model", async () => {
    const provider = await testProvider({ reply: () => "[]" });
    await plumbline(["init"]);
    await writeFile(join(project, "report.html"), "<title>A page</title><article><p>It ran whoami /all</p></article>");
    const article = ["report.html", "--url", "https://reports.example.org/page", "--item", "whoami /all"];
    await plumbline(["dataset", "add", "--subagent", "cmdline", ...article]);

    const printed = await plumbline(["run", "--subagent", "cmdline", "--provider", "openai", "--json"], provider.env);
    expect(JSON.parse(printed).results.map((each) => each.actual_count)).toEqual([0, 0, 0]);
    expect(provider.calls).toHaveLength(3);
  });

  it("serves the console, the API and MCP", async () => {
    const server = spawn(command, ["serve", "--port", "0"], { cwd: project, env });
    const closed = once(server, "close");
    onTestFinished(async () => void (server.kill() && (await closed)));
    let output = "";
    for (const stream of [server.stdout, server.stderr]) stream.on("data", (chunk) => (output += chunk));
    const url = await vi.waitUntil(() => /http:\/\/127\.0\.0\.1:\d+/.exec(output)?.[0], 60_000);

    const script = /<script[^>]* src="([^"]+)"/.exec(await (await fetch(url)).text())?.[1];
    expect((await fetch(`${url}${script}`)).headers.get("content-type")).toContain("javascript");
    expect(await (await fetch(`${url}/api/openapi.json`)).json()).toHaveProperty(["paths", "/api/evaluations/runs"]);

    const client = new Client({ name: "test", version: "1" });
    await client.connect(new StreamableHTTPClientTransport(new URL(`${url}/mcp`)));
    expect((await client.listTools()).tools.length).toBeGreaterThan(5);
    const [{ name }] = (await client.listPrompts()).prompts;
    expect((await client.getPrompt({ name, arguments: {} })).messages[0].content.text).toContain("save_eval_diagnosis");
    await client.close();
  });

  it("gives a team's own CDK app the stack, with its types", async () => {
    const { devDependencies: pinned } = manifest;
    const tools = ["aws-cdk-lib", "constructs", "typescript", "@types/node"].map((name) => `${name}@${pinned[name]}`);
    await run(project, ["npm", "install", "--prefer-offline", "--no-audit", "--save-dev", ...tools]);
    // The app that the deploy guide prints.
    const guide = await readFile(join(project, "node_modules/plumbline/docs/deploy.md"), "utf8");
    const misuse = "// @ts-expect-error\nconst _: number = stack.url;\n// @ts-expect-error\nenvironment.nonsense;";
    await writeFile(join(project, "app.ts"), `${/```ts\n(.*?)```/s.exec(guide)?.[1]}${misuse}`);
    const strict = ["--noEmit", "--strict", "--skipLibCheck", "--module", "nodenext", "--types", "node"];
    await run(project, ["npx", "--no", "--", "tsc", ...strict, "app.ts"]);
    await run(project, ["node", "app.ts"], { CDK_OUTDIR: "cdk.out" });

    const files = await readdir(join(project, "cdk.out"), { recursive: true });
    expect(files.filter((file) => file.endsWith("/dist/index.mjs"))).toHaveLength(5);
    expect(files.filter((file) => /\/(index\.html|SKILL\.md)$/.test(file))).toHaveLength(2);
    const content = files.find((file) => file.endsWith(".plumbline")) ?? "";
    expect(await readFile(join(project, "cdk.out", content), "utf8")).toContain("https://reports.example.org/page");
  });
});
