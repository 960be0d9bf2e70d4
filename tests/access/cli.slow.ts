import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { withToken } from "../../cli/credentials.ts";
import { listenOnLoopback } from "../../infra/local/listener.ts";
import { needsRenewal, renewSession } from "../../shared/access/oauth.ts";
import { runCli, startCli } from "../support/cli.ts";
import { scratchDir } from "../support/stack.ts";
import { sharedStack } from "./deployment.ts";

const deploy = sharedStack();

async function terminal({ url }) {
  const env = { XDG_CONFIG_HOME: await scratchDir() };
  const folder = join(env.XDG_CONFIG_HOME, "plumbline/logins");
  return {
    folder,
    files: () => readdir(folder).catch(() => []),
    cli: (args: string[], more = {}, server = url) => runCli(["--server", server, ...args], { ...env, ...more }),
    /** Plays the browser: opens the printed address, and follows it back to the command's own port. */
    async login(beforeReturning?: (callback: URL) => Promise<void>) {
      const { output, done } = startCli(["login", "--no-browser", "--server", url], env);
      const [, page] = await vi.waitUntil(() => /Sign in at (\S+)\n/.exec(output.stderr), { timeout: 60_000 });
      const callback = new URL((await fetch(page, { redirect: "manual" })).headers.get("Location"));
      expect(`${callback.origin}${callback.pathname}`).toBe("http://localhost:8976/callback");
      callback.hostname = "127.0.0.1";
      await beforeReturning?.(callback);
      expect(await (await fetch(callback)).text()).toContain("close this tab");
      return done;
    },
  };
}

/** A server that notes each request's Authorization header. */
async function witness(headers = {}, status = 404) {
  const { server, url, close } = await listenOnLoopback(0);
  onTestFinished(close);
  const seen = [];
  server.on("request", (request, response) => {
    seen.push(request.headers.authorization);
    response.writeHead(status, headers).end();
  });
  return { url, seen };
}

test("login, a token's whole life, and logout", async () => {
  const deployment = await deploy();
  const { cli, login, files, folder } = await terminal(deployment);
  expect(await cli(["runs"])).toMatchObject({ code: 2, stderr: expect.stringContaining("plumbline login") });

  const signedIn = await login(async ({ origin }) => {
    expect((await fetch(`${origin}/callback?code=stale&state=earlier`)).status).toBe(400);
  });
  expect(signedIn).toMatchObject({ code: 0, stdout: `Signed in to ${deployment.url} as ada@example.com (admin)\n` });
  expect((await stat(join(folder, (await files())[0]))).mode & 0o777).toBe(0o600);

  const created = await cli(["token", "create", "ci", "--role", "operator", "--days", "7"]);
  const asJob = { PLUMBLINE_TOKEN: created.stdout };
  const { token_id, role } = (await cli(["whoami", "--json"], asJob)).json();
  expect(role).toBe("operator");
  expect((await cli(["token", "list"])).stdout).toMatch(new RegExp(`${token_id}.+ci.+operator.+ada@example.com`));

  const other = await witness();
  expect((await cli(["whoami"], asJob, other.url)).stderr).toContain("was not sent");
  await cli(["whoami"], {}, other.url);
  expect(other.seen).toEqual([undefined]);

  expect((await cli(["token", "revoke", token_id])).code).toBe(0);
  expect(await cli(["runs"], asJob)).toMatchObject({ code: 2, stderr: expect.stringContaining("revoked") });

  expect((await cli(["logout", "--json"])).json()).toEqual({ server: deployment.url, revoked: true });
  expect([await files(), deployment.issuer.refreshTokens.size]).toEqual([[], 0]);
});

test("a session is renewed, outlasts an issuer that is down, and says when it has ended", async () => {
  const deployment = await deploy();
  const { issuer } = deployment;
  const { cli, login } = await terminal(deployment);
  issuer.state.lifeSeconds = 0.001;
  await login();
  expect((await cli(["whoami"])).code).toBe(0);
  issuer.state.isDown = true;
  expect((await cli(["whoami"])).code).toBe(3);
  issuer.state.isDown = false;
  expect((await cli(["whoami"])).code).toBe(0);
  issuer.refreshTokens.clear();
  expect(await cli(["whoami"])).toMatchObject({ code: 2, stderr: expect.stringContaining("session has ended") });
});

test("a token that is still valid is kept in use while its issuer is down", async () => {
  const { issuer, call } = await deploy();
  const { cli: client } = (await call(undefined, "GET", "/api/sign-in")).body;
  issuer.state.isDown = true;
  const due = { access_token: "present", refresh_token: "next", renew_at: 0, valid_until: Date.now() + 300_000 };
  const kept = await renewSession(client, due);
  expect([kept.access_token, needsRenewal(kept)]).toEqual(["present", false]);
});

test.each([
  [null, "access_denied"],
  [{ sub: "guest", groups: [] }, "no role"],
])("a refused login keeps nothing (%j)", async (user, reason) => {
  const deployment = await deploy();
  const { login, files } = await terminal(deployment);
  deployment.issuer.state.user = user;
  expect(await login()).toMatchObject({ code: 2, stderr: expect.stringContaining(reason) });
  expect(await files()).toEqual([]);
});

test("the local server needs no login", async () => {
  const { cli } = await terminal((await deploy()).stack);
  expect(await cli(["login"])).toMatchObject({ code: 0, stdout: expect.stringContaining("needs no sign-in") });
});

test("a token follows no redirect or link to a download address", async () => {
  const download = await witness();
  const server = await witness({ Location: download.url }, 302);
  const send = withToken(server.url, "secret", fetch);
  await send(`${server.url}/export`);
  await send(download.url);
  expect([server.seen, download.seen]).toEqual([["Bearer secret"], [undefined, undefined]]);
});

test("a token never goes over plain HTTP, except on loopback", () => {
  const send = vi.fn();
  expect(() => withToken("http://evals.example", "secret", send)).toThrow(/never goes over plain HTTP/);
  expect(() => withToken("http://localhost.example", "secret", send)).toThrow(/never goes over plain HTTP/);
  expect(() => withToken("https://evals.example", "secret", send)).not.toThrow();
});
