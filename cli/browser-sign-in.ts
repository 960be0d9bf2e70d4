import { spawn } from "node:child_process";
import { on } from "node:events";
import type { IncomingMessage, Server, ServerResponse } from "node:http";
import { finished } from "node:stream/promises";
import { listenOnLoopback } from "../infra/local/listener.ts";
import { CLI_CALLBACK_URL } from "../shared/access/addresses.ts";
import { beginSignIn, finishSignIn } from "../shared/access/oauth.ts";
import type { OAuthClient, Session } from "../shared/access/sign-in.ts";
import { BadInputError } from "../shared/errors.ts";
import { notify } from "./output.ts";

const WAIT_MINUTES = 10;
const OPENERS: Partial<Record<NodeJS.Platform, [string, ...string[]]>> = {
  darwin: ["open"],
  win32: ["rundll32", "url.dll,FileProtocolHandler"],
};

function openBrowser(url: string): void {
  const [command, ...args] = OPENERS[process.platform] ?? ["xdg-open"];
  spawn(command, [...args, url], { stdio: "ignore", detached: true })
    .on("error", () => notify("No browser could be started; open the address yourself."))
    .unref();
}

/** Any page may call a loopback port, so a request without our state neither ends nor spoils the sign-in. */
async function awaitReply(server: Server, state: string): Promise<URLSearchParams> {
  using _timer = setTimeout(() => server.emit("overdue"), WAIT_MINUTES * 60_000);
  for await (const event of on(server, "request", { close: ["overdue"] })) {
    const [request, response] = event as [IncomingMessage, ServerResponse];
    const reply = URL.parse(request.url ?? "", CLI_CALLBACK_URL)?.searchParams;
    const isOurs = reply?.get("state") === state;
    response.writeHead(isOurs ? 200 : 400, { "Content-Type": "text/plain", Connection: "close" });
    response.end(isOurs ? "You can close this tab and return to the terminal." : "This sign-in was not started here.");
    if (!reply || !isOurs) continue;
    await finished(response);
    return reply;
  }
  throw new BadInputError(`Nobody signed in within ${WAIT_MINUTES} minutes; run the command again`);
}

export async function signInWithBrowser(client: OAuthClient, opensBrowser: boolean): Promise<Session> {
  const { url, pending } = await beginSignIn(client, CLI_CALLBACK_URL);
  const { port } = new URL(CLI_CALLBACK_URL);
  const listener = await listenOnLoopback(Number(port)).catch(() => {
    throw new BadInputError(
      `Sign-in returns to port ${port}, which is taken; stop what holds it, such as another login`,
    );
  });
  try {
    notify(`Sign in at ${url}`);
    if (opensBrowser) openBrowser(url);
    return await finishSignIn(client, pending, await awaitReply(listener.server, pending.state));
  } finally {
    await listener.close();
  }
}
