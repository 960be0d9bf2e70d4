import { expect, test } from "vitest";
import { admit, settle } from "../../shared/pacing/budget.ts";
import { postAndLock, saveAndUnlock } from "../../shared/store/budgets.ts";
import { listVersionModels, touchDatasetVersion } from "../../shared/store/dataset-versions.ts";
import { seededDraw } from "../support/rate-limit-random.ts";
import { reportStack } from "../support/reports.ts";

const RULES = { limits: {}, timeout_ms: 300_000 };
const draw = seededDraw(3);
const whole = (low, high) => Math.round(draw([low, high]));

function bytesOf(value) {
  if (value instanceof Uint8Array) return value.length;
  if (value instanceof Set) return [...value].reduce((total, member) => total + bytesOf(member), 0);
  if (typeof value === "object") return bytesOf(new Set(Object.entries(value).flat()));
  return String(value).length;
}

function settlementOf(id, now) {
  const cached = { cache_read_tokens: 0, cache_write_tokens: 0, reasoning_tokens: 0 };
  const usage = { input_tokens: whole(2000, 9000), output_tokens: whole(100, 900), ...cached };
  const buckets = {
    requests: { limit: 30_000, remaining: whole(29_000, 29_999) },
    tokens: { limit: 150_000_000, remaining: whole(140e6, 149e6) },
  };
  const times = { sent_at: now - whole(4000, 6000), replied_at: now };
  return { id, outcome: "ok", ...times, usage, rate: { buckets, retry_after_ms: null } };
}

// DynamoDB charges each write for the whole item, and one item takes 1,000 KB of writes a second.
test("a budget with every call in flight takes under 6 KB, and a waiting settlement under 150 bytes", async () => {
  const { services } = (await reportStack(1)).stack;
  const size = async () => bytesOf(await services.table.get({ pk: "BUDGET#full", sk: "-" }));
  const lock = await postAndLock(services, "full", []);
  const { state } = lock.budget;
  let now = Date.now();
  for (let id = 100_000; id < 100_600; id++) {
    now += whole(5, 35);
    if (id === 100_001 || state.grants.length === 256) settle(state, RULES, settlementOf(state.grants[0][0], now), now);
    admit(state, RULES, { id, input_tokens: whole(2000, 9000), max_output_tokens: 4096 }, now);
  }
  expect(state.grants).toHaveLength(256);
  await saveAndUnlock(services, lock);
  const full = await size();
  expect.soft(full).toBeLessThan(6 * 1024);

  await postAndLock(services, "full", []);
  for (const [id] of state.grants.slice(0, 20)) {
    await postAndLock(services, "full", [{ type: "settle", settlement: settlementOf(id, now) }]);
  }
  expect(((await size()) - full) / 20).toBeLessThan(150);
});

test("a dataset's list of versions spans as many items as it needs", async () => {
  const { services } = (await reportStack(1)).stack;
  const run = { purpose: "main", dataset: "cmdline", provider: "openai", model: "m" };
  for (const config_version of [2, 30_000, 700]) await touchDatasetVersion(services, { ...run, config_version });
  expect((await listVersionModels(services, "cmdline")).map(({ version }) => version)).toEqual([30_000, 700, 2]);
  expect(await services.table.query("DATASET_MODELS#cmdline")).toHaveLength(3);
});
