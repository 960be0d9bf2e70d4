import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import type { Browser, Page } from "playwright-core";
import { CONSOLE_PATH } from "../../infra/console-hosting.ts";
import { ensureConsoleBuilt } from "../../infra/local/console-build.ts";
import { type LocalStack, startStack } from "../../infra/local/stack.ts";
import { sum } from "../../shared/numbers.ts";
import { launch } from "../../shared/runs/launch.ts";
import { LaunchRequest } from "../../shared/runs/launch-request.ts";
import { getRun } from "../../shared/store/runs.ts";
import { launchChromium } from "../support/browser.ts";
import { generateArticles, writeConfig } from "./articles.ts";
import type { Benchmark, Row } from "./measure.ts";

const SIZES = [100, 1000];
const VERSIONS = 20;
const REPEATS = 5;
const SCROLL = { frames: 240, pixels: 12 };

function quantile(values: number[], share: number) {
  return Math.round(values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1] as number);
}

function stackIn(folder: string) {
  const env = { MAX_EVAL_EXECUTIONS_PER_LAUNCH: String(Math.max(...SIZES)) };
  const folders = { configDir: join(folder, "config"), dataDir: join(folder, "data") };
  return startStack({ ...folders, port: 0, env, warn: console.error });
}

async function runVersions({ services }: LocalStack) {
  for (let version = 0; version < VERSIONS; version++) {
    const request = LaunchRequest.parse({ overrides: { prompts: { cmdline: { user: `Draft ${version}.` } } } });
    for (const { id } of await launch(services, request, { caller: "bench", initiatedBy: "service:api" })) {
      while ((await getRun(services, id)).state !== "finished") await sleep(100);
    }
  }
}

/** From the start of navigation, with an empty browser cache, until the last version's first cell is drawn. */
async function openTable(page: Page, { url }: LocalStack) {
  await page.goto(url + CONSOLE_PATH, { waitUntil: "commit" });
  const drawnAt = await page.waitForFunction(
    (versions) => document.querySelectorAll("tr[data-index='0'] a.cell").length === versions && performance.now(),
    VERSIONS,
  );
  return (await drawnAt.jsonValue()) as number;
}

async function timeOpening(browser: Browser, stack: LocalStack) {
  await using page = await browser.newPage();
  const ms = await openTable(page, stack);
  await page.waitForLoadState("networkidle");
  return ms;
}

async function loadAndScroll(browser: Browser, stack: LocalStack): Promise<Row> {
  await using page = await browser.newPage();
  const scripts: Promise<Buffer>[] = [];
  let bodies = 0;
  page.on("response", (response) => {
    if (response.url().endsWith(".js")) scripts.push(response.body());
    if (response.url().includes("/executions/")) bodies++;
  });
  await openTable(page, stack);
  await page.waitForLoadState("networkidle");
  const frameMs = await page.getByRole("region", { name: "Results table" }).evaluate(async (table, scroll) => {
    const times: number[] = [];
    for (let frame = 0; frame <= scroll.frames; frame++) {
      table.scrollBy(0, scroll.pixels);
      times.push(await new Promise(requestAnimationFrame));
    }
    return times.slice(1).map((time, index) => time - (times[index] as number));
  }, SCROLL);
  return {
    "scroll frame ms, p50 / p95": `${quantile(frameMs, 0.5)} / ${quantile(frameMs, 0.95)}`,
    "gzipped JS KB": Math.round(sum((await Promise.all(scripts)).map((code) => gzipSync(code).length)) / 1000),
    "bodies loaded": bodies,
  };
}

async function measureSize(browser: Browser, folder: string, cases: number): Promise<Row> {
  await writeConfig(join(folder, "config"), { cmdline: generateArticles(cases, [1, 2], 1) });
  let stack = await stackIn(folder);
  try {
    await runVersions(stack);
    const first = await timeOpening(browser, stack);
    const [cold, warm]: [number[], number[]] = [[], []];
    for (let repeat = 0; repeat < REPEATS; repeat++) {
      await stack.stop();
      stack = await stackIn(folder);
      cold.push(await timeOpening(browser, stack));
      warm.push(await timeOpening(browser, stack));
    }
    return {
      "cases x versions": `${cases} x ${VERSIONS}`,
      "first ever ms": Math.round(first),
      "after a restart ms": quantile(cold, 0.5),
      "warm ms": quantile(warm, 0.5),
      ...(await loadAndScroll(browser, stack)),
    };
  } finally {
    await stack.stop();
  }
}

export const CONSOLE: Benchmark = {
  name: "console",
  description: `the Evals page in Chromium, on real runs; opening times after the first are medians of ${REPEATS}`,
  async run(folder) {
    await ensureConsoleBuilt();
    await using browser = await launchChromium();
    const rows: Row[] = [];
    for (const cases of SIZES) rows.push(await measureSize(browser, join(folder, String(cases)), cases));
    return rows;
  },
};
