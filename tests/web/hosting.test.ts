import { execFile } from "node:child_process";
import { mkdir, readdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { CONSOLE_PATH, consoleSecurityPolicy } from "../../infra/console-hosting.ts";
import { createConsole } from "../../infra/local/console.ts";
import { scratchDir } from "../support/stack.ts";

const CHECKOUT = {
  "web/index.html": '<script type="module" src="/src/main.ts"></script>',
  "web/src/main.ts": 'document.title = "one"',
  "web/public/favicon.svg": "",
  "shared/empty.ts": "",
};

async function rootWith(files: Record<string, string>) {
  const root = await scratchDir();
  for (const [path, text] of Object.entries(files)) {
    await mkdir(join(root, path, ".."), { recursive: true });
    await writeFile(join(root, path), text);
  }
  return root;
}

test("an installed package's console is served as it is, under the policy, at every route", async () => {
  const app = createConsole(await rootWith({ "web/dist/index.html": "page", "web/dist/assets/a-1.js": "code" }));
  expect((await app.request("/")).headers.get("Location")).toBe(CONSOLE_PATH);
  for (const path of ["", "/", "/config/12", "/datasets/notes.v2"]) {
    const page = await app.request(CONSOLE_PATH + path);
    expect(await page.text()).toBe("page");
    expect(page.headers.get("Content-Security-Policy")).toBe(consoleSecurityPolicy([]));
    expect(page.headers.get("Cache-Control")).toBe("no-cache");
  }
  const script = await app.request(`${CONSOLE_PATH}/assets/a-1.js`);
  expect(script.headers.get("Content-Type")).toContain("text/javascript");
  expect(script.headers.get("Cache-Control")).toContain("immutable");
  expect((await app.request(`${CONSOLE_PATH}/assets/gone.js`)).status).toBe(404);
});

test("a checkout is built when first asked for and after an edit, and a failed build leaves the last one", async () => {
  const root = await rootWith(CHECKOUT);
  const app = createConsole(root);
  const script = async () => {
    const [asset] = /\/assets\/[^"]+/.exec(await (await app.request(CONSOLE_PATH)).text());
    return (await app.request(CONSOLE_PATH + asset)).text();
  };
  expect(await readdir(join(root, "web"))).not.toContain("dist");
  expect(await script()).toMatch(/title=.one/);
  await writeFile(join(root, "web/src/main.ts"), 'document.title = "two"');
  expect(await script()).toMatch(/title=.two/);

  await writeFile(join(root, "web/src/main.ts"), 'import "./missing.ts"');
  expect(await (await app.request(CONSOLE_PATH)).text()).toMatch(/did not build.*missing\.ts/s);
  expect((await readdir(join(root, "web"))).filter((name) => name.startsWith("dist"))).toEqual(["dist"]);
});

test("processes that all find the console unbuilt all end with it built", async () => {
  const slowly =
    "export default { plugins: [{ name: 'slow', buildStart: () => new Promise((go) => setTimeout(go, 800)) }] }";
  const root = await rootWith({ ...CHECKOUT, "package.json": '{"type": "module"}', "web/vite.config.ts": slowly });
  const builder = new URL("../../infra/local/console-build.ts", import.meta.url);
  const script = `await (await import("${builder}")).ensureConsoleBuilt(process.argv[1])`;
  const buildAfter = (ms: number) => sleep(ms).then(() => promisify(execFile)(process.execPath, ["-e", script, root]));
  await Promise.all([0, 400].map(buildAfter));
  expect(await readdir(join(root, "web/dist"))).toContain("index.html");
});
