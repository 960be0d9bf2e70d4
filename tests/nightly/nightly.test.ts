import { once } from "node:events";
import { writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test, vi } from "vitest";
import { readNightly, scheduleNightly } from "../../infra/local/nightly.ts";
import { PACKAGE_CONFIG } from "../../shared/config-files/folder.ts";
import { NightlyRequest } from "../../shared/nightly/night.ts";
import { advanceNight } from "../../shared/nightly/task.ts";
import { postToWebhook, publishToTopic } from "../../shared/notify/channels.ts";
import { listAudit } from "../../shared/store/audit.ts";
import { listOpenNights } from "../../shared/store/nights.ts";
import { runCli } from "../support/cli.ts";
import { itemsReply, reportNumberOf, reportStack, rightAnswer, urlOf } from "../support/reports.ts";

const DATE = "2027-03-02";
const NIGHT = {
  task: "nightly",
  scheduled_at: "2027-03-01T23:30:00Z",
  time_zone: "Europe/Berlin",
  max_cost_usd: 5,
  webhook: true,
};

async function inbox(status = 200) {
  const bodies = [];
  const server = createServer(async (request, response) => {
    bodies.push(await text(request));
    response.writeHead(status).end("<PublishResponse><PublishResult/></PublishResponse>");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return { bodies, url: `http://127.0.0.1:${server.address().port}/hook/secret-part` };
}

async function nightlyStack({ withBaseline = true } = {}) {
  const hook = await inbox();
  const { stack, provider, configDir } = await reportStack(4, { env: { NIGHTLY_WEBHOOK_URL: hook.url } });
  await writeFile(join(configDir, "agents.yaml"), "defaults: { provider: openai }\n");
  if (withBaseline) {
    await stack.run({ replicates: 3, experiment: "good" });
    await runCli(["baseline", "capture", "--experiment-name", "good", "--config", configDir, "--data", stack.dataDir]);
  }
  async function told() {
    await vi.waitUntil(
      async () => hook.bodies.length > 0 && (await listOpenNights(stack.services)).length === 0,
      90_000,
    );
    return hook.bodies.map((body) => JSON.parse(body).text);
  }
  return { stack, provider, told };
}

/** Waits for the night's launch, and moves its start into the past. */
function backdate(stack, hours: number) {
  const change = {
    set: ["opened_at = :earlier"],
    condition: "held_until = :free AND attribute_type(gate_id, :text)",
    values: { earlier: Date.now() - hours * 3_600_000, free: 0, text: "S" },
  };
  return vi.waitUntil(() => stack.services.table.update({ pk: "NIGHTS", sk: DATE }, change), 30_000);
}

test("a night that is fired twice runs once and is reported once", async () => {
  const { stack, provider, told } = await nightlyStack();
  const before = provider.calls.length;
  await Promise.all([stack.fire(NIGHT), stack.fire({ ...NIGHT, scheduled_at: "2027-03-01T23:31:00Z" })]);
  await told();
  await stack.fire(NIGHT);
  expect(await told()).toEqual([expect.stringMatching(/^Plumbline nightly 2027-03-02: Gate passed/)]);
  expect(provider.calls.length - before).toBe(4);
});

test("a batched night names a regression", async () => {
  const { stack, provider, told } = await nightlyStack();
  provider.replyWith((call) => (reportNumberOf(call) === 2 ? itemsReply() : rightAnswer(call)));
  await stack.fire({ ...NIGHT, batch: true });
  const [message] = await told();
  expect(message).toMatch(/Gate failed/);
  expect(message).toContain(urlOf(2));
  expect(provider.batches[0].rows).toHaveLength(4);
});

test("a night that reaches its cost cap says so", async () => {
  const { stack, told } = await nightlyStack();
  await stack.fire({ ...NIGHT, max_cost_usd: 0.000001 });
  expect(await told()).toEqual([expect.stringMatching(/evidence is missing.*cmdline stopped \(cost_cap\)/s)]);
});

test("a night that cannot launch is reported", async () => {
  const { stack, provider, told } = await nightlyStack({ withBaseline: false });
  await stack.fire(NIGHT);
  expect(await told()).toEqual([expect.stringMatching(/could not launch\n.*baseline/)]);
  expect(provider.calls).toEqual([]);
});

test("a night that never finishes is cancelled and reported", async () => {
  const { stack, provider, told } = await nightlyStack();
  provider.replyWith(() => ({ fault: "hang" }));
  await stack.fire(NIGHT);
  await backdate(stack, 7);
  expect(await told()).toEqual([expect.stringMatching(/not finished after 6 hours, and cancelled\ncmdline 0\/4/)]);
  expect((await stack.call("GET", "/runs")).body.runs[0].halt.reason).toBe("cancelled");
});

test("a night whose gate cannot be read is reported once that has lasted", async () => {
  const { stack, provider, told } = await nightlyStack();
  provider.replyWith(() => ({ fault: "hang" }));
  await stack.fire(NIGHT);
  const { gate_id } = await backdate(stack, 0);
  await stack.services.table.update({ pk: `GATE#${gate_id}`, sk: "-" }, { set: ["state_key = pk"] });
  await backdate(stack, 8);
  expect(await told()).toEqual([expect.stringMatching(/the gate could not decide\n.* is missing/)]);
});

test("a secret that cannot be read is reported, though it holds the webhook's address", async () => {
  const { stack } = await nightlyStack({ withBaseline: false });
  const environment = () => Promise.reject(new Error("The secret is broken"));
  const request = NightlyRequest.parse(NIGHT);
  const night = { date: DATE, request, opened_at: 0, gate_id: null, notes: [], report: null, delivered: [] };
  await stack.services.table.put({ pk: "NIGHTS", sk: DATE, ...night, held_until: 0 });
  await advanceNight({ ...stack.services, environment }, DATE);
  const [{ details }] = await listAudit(stack.services, { limit: 1 });
  expect(details).toMatchObject({ outcome: "failed", lines: ["The secret is broken"] });
});

test("a webhook gets case text as text, and its address stays out of errors", async () => {
  const hook = await inbox(500);
  await expect(postToWebhook(hook.url, { title: "T", lines: ["<!channel> & co"] })).rejects.toThrow(
    /^The webhook answered HTTP 500$/,
  );
  expect(JSON.parse(hook.bodies[0]).text).toBe("T\n&lt;!channel&gt; &amp; co");
});

test("SNS gets a subject within its limit, and the whole report", async () => {
  const sns = await inbox();
  const env = {
    AWS_ENDPOINT_URL_SNS: sns.url,
    AWS_REGION: "us-east-1",
    AWS_ACCESS_KEY_ID: "x",
    AWS_SECRET_ACCESS_KEY: "x",
  };
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  const title = "long ".repeat(30);
  await publishToTopic("arn:aws:sns:us-east-1:000000000000:nightly", { title, lines: ["one"] });
  const sent = new URLSearchParams(sns.bodies[0]);
  expect([sent.get("Subject").length, sent.get("Message")]).toEqual([99, `${title}\n\none`]);
});

test("the local server keeps an environment's schedule, in its time zone", async () => {
  const fire = vi.fn();
  const cron = scheduleNightly(
    { fire },
    { ...readNightly(PACKAGE_CONFIG, "prod"), at: "04:30", time_zone: "Asia/Tokyo" },
  );
  await cron.trigger();
  expect(cron.nextRun(new Date("2027-03-01T00:00:00Z")).toISOString()).toBe("2027-03-01T19:30:00.000Z");
  cron.stop();
  expect(fire).toHaveBeenCalledWith(expect.objectContaining({ task: "nightly", time_zone: "Asia/Tokyo" }));
});
