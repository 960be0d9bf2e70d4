import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { Client as OlderClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport as OlderTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { expect, onTestFinished, vi } from "vitest";
import { createMcp } from "../../functions/mcp/app.ts";
import type { AccessRole } from "../../shared/access/caller.ts";
import type { Services } from "../../shared/services.ts";

/** 1.x speaks the 2025 revisions, and 2.x 2026-07-28. */
export const SDKS = ["1.x", "2.x"] as const;

interface Options {
  headers?: Record<string, string>;
  fetch?: typeof fetch;
  /** Makes the client one that supports elicitation, and answers for the person. */
  person?: (question: string) => "accept" | "decline" | "cancel" | Promise<"accept">;
}

function clientOf(sdk: (typeof SDKS)[number], person: Options["person"]) {
  const info = { name: "test", version: "1" };
  const capabilities = person ? { elicitation: { form: {} } } : {};
  if (sdk === "1.x") return new OlderClient(info, { capabilities });
  const client = new Client(info, { capabilities, versionNegotiation: { mode: "auto" } });
  if (person) {
    client.setRequestHandler("elicitation/create", async ({ params }) => {
      return { action: await person(params.message), content: {} };
    });
  }
  return client;
}

/** Adds each later page's parts to page 1, as an agent that read them all would. */
export function joinPages([{ page: _page, ...first }, ...later]) {
  const root = { reply: structuredClone(first) };
  for (const { path, offset, value } of later.flatMap(({ parts }) => parts)) {
    const keys = ["reply", ...path];
    const last = keys.pop();
    const owner = keys.reduce((parent, key) => parent[key], root);
    const known = owner[last];
    const isObject = typeof known === "object" && !Array.isArray(known);
    expect(isObject ? Object.keys(known).length : known.length).toBe(offset);
    const added = structuredClone(value);
    owner[last] = isObject ? { ...known, ...added } : known.concat(added);
  }
  return root.reply;
}

/** An official client, connected to `${url}/mcp` until the test ends. It checks each reply against the tool's schema. */
export async function connect(url: string, sdk: (typeof SDKS)[number], { headers, fetch, person }: Options = {}) {
  const client = clientOf(sdk, person);
  const Transport = sdk === "1.x" ? OlderTransport : StreamableHTTPClientTransport;
  await client.connect(new Transport(new URL("/mcp", url), { requestInit: { headers }, fetch }));
  onTestFinished(() => client.close());
  const { tools } = await client.listTools();

  async function call(name: string, args = {}) {
    const { content, structuredContent, isError } = await client.callTool({ name, arguments: args });
    expect(JSON.parse(content[0].text)).toEqual(structuredContent);
    expect(Buffer.byteLength(content[0].text)).toBeLessThanOrEqual(44_000);
    expect(isError).toBe("error" in structuredContent);
    return structuredContent;
  }

  async function pages(name: string, args = {}) {
    const all = [await call(name, args)];
    for (let cursor = all[0].page?.next_cursor; cursor; cursor = all.at(-1).page.next_cursor) {
      all.push(await call(name, { ...args, cursor }));
    }
    return all;
  }

  const until = (name: string, args, isDone) =>
    vi.waitUntil(
      async () => {
        const reply = await call(name, args);
        expect(reply.error).toBeUndefined();
        return isDone(reply) && reply;
      },
      { timeout: 60_000, interval: 50 },
    );
  const completed = (run: string) => until("get_subagent_eval_status", { run }, (status) => status.is_complete);

  return {
    client,
    tools,
    call,
    pages,
    until,
    completed,
    whole: async (name: string, args = {}) => joinPages(await pages(name, args)),
  };
}

/** As if each request reached a new Lambda instance, which remembers nothing. */
export function connectCold(services: Services, role: AccessRole = "operator") {
  const fetch = async (input, init) =>
    createMcp({ ...services }, async () => ({ id: "ada", role })).request(input, init);
  return connect("http://localhost", "2.x", { fetch });
}
