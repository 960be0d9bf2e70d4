import { expect, test, vi } from "vitest";
import { runCli, startCli } from "../support/cli.ts";
import { reportFolders, reportNumberOf, rightAnswer, testProvider } from "../support/reports.ts";

test("a run that is killed in the middle goes on after a restart, repeating only the calls that had no reply", async () => {
  const unanswered = new Set([7, 19, 20]);
  const provider = await testProvider({
    reply: (call) => (unanswered.has(reportNumberOf(call)) ? { fault: "hang" } : rightAnswer(call)),
  });
  const where = await reportFolders(30);
  const server = startCli(["serve", "--port", "0", "--json", ...where], provider.env);
  await vi.waitUntil(() => server.output.stdout.includes("}"), 60_000);
  const api = `${JSON.parse(server.output.stdout).url}/api/evaluations`;
  const body = JSON.stringify({ overrides: { provider: "openai" } });
  await fetch(`${api}/runs`, { method: "POST", body, headers: { "content-type": "application/json" } });
  await vi.waitUntil(async () => (await (await fetch(`${api}/runs/1`)).json()).progress === 27, 60_000);
  server.child.kill("SIGKILL");
  await server.done;

  provider.replyWith(rightAnswer);
  const { code, json } = await runCli(["results", "1", "--json", ...where], provider.env);
  expect(code).toBe(0);
  expect(json().aggregates[0]).toMatchObject({ completed: 30, mean_f1: 1, coverage: { executions: { total: 30 } } });
  expect(new Set(provider.calls.slice(30).map(reportNumberOf))).toEqual(unanswered);
  expect(provider.calls).toHaveLength(33);
});

test("a command that is killed as it launches leaves a run that the next start finishes", async () => {
  const provider = await testProvider();
  const where = await reportFolders(100);
  const first = startCli(["run", "--provider", "openai", ...where], provider.env);
  first.child.stderr.once("data", () => first.child.kill("SIGKILL"));
  expect((await first.done).stdout).toBe("");

  const { code, json } = await runCli(["results", "1", "--json", ...where], provider.env);
  expect(code).toBe(0);
  expect(json().aggregates[0]).toMatchObject({ completed: 100, coverage: { executions: { total: 100 } } });
});
