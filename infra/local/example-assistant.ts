import type { RequestListener } from "node:http";
import { join } from "node:path";
import { PACKAGE_ROOT } from "../../shared/package-root.ts";
import { type Environment, readVariable } from "../../shared/providers/environment.ts";
import { listenOnLoopback } from "./listener.ts";

interface ExampleAssistant {
  env: { EXAMPLE_ASSISTANT_URL: string; EPHEMERAL_ADDRESS_VARIABLE?: string };
  stop(): Promise<void>;
}

async function loadAssistant(env: Environment): Promise<RequestListener> {
  const { createAssistant } = await import("../../examples/assistant/handler.ts");
  return createAssistant(join(PACKAGE_ROOT, "docs"), env);
}

/** Serves the shipped dataset's target, unless the variable already names one. Its code loads at the first request. */
export async function serveExampleAssistant(env: Environment): Promise<ExampleAssistant> {
  const given = readVariable(env, "EXAMPLE_ASSISTANT_URL");
  if (given) return { env: { EXAMPLE_ASSISTANT_URL: given }, stop: async () => {} };

  let assistant: Promise<RequestListener> | undefined;
  const { server, url, close } = await listenOnLoopback(0);
  server.on("request", (request, response) => {
    assistant ??= loadAssistant(env);
    assistant.then((handle) => handle(request, response)).catch((error) => response.writeHead(500).end(String(error)));
  });
  return {
    env: { EXAMPLE_ASSISTANT_URL: `${url}/ask`, EPHEMERAL_ADDRESS_VARIABLE: "EXAMPLE_ASSISTANT_URL" },
    stop: close,
  };
}
