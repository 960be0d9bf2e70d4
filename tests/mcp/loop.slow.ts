import { expect, test } from "vitest";
import { buildHandler } from "../../infra/build/handlers.ts";
import { mcpScopeOf } from "../../shared/access/addresses.ts";
import { listAudit } from "../../shared/store/audit.ts";
import { CLIENTS, startLoopbackIssuer } from "../support/loopback-issuer.ts";
import { connect, SDKS } from "../support/mcp.ts";
import { startLambda } from "../support/mcp-lambda.ts";
import { reportStack } from "../support/reports.ts";
import { scratchDir } from "../support/stack.ts";
import { driveLoop, obedient } from "./loop.ts";

const REVISIONS = { "1.x": "2025-11-25", "2.x": "2026-07-28" };

test.for(SDKS)("the %s client drives the whole loop over HTTP", async (sdk) => {
  const { stack, provider } = await reportStack(3, { reply: obedient });
  const mcp = await connect(stack.url, sdk);
  expect(mcp.client.transport.protocolVersion).toBe(REVISIONS[sdk]);
  await driveLoop(mcp, provider);

  const events = (await listAudit(stack.services, { limit: 4 })).reverse();
  expect(events.map(({ action, details }) => [action, details.initiated_by, details.status])).toEqual([
    ["evaluation.run_requested", "service:mcp", undefined],
    ["evaluation.run_requested", "service:mcp", undefined],
    ["evaluation.bundle_diagnosed", "service:mcp", "attempted"],
    ["evaluation.bundle_diagnosed", "service:mcp", "succeeded"],
  ]);
  expect(stack.warnings).toEqual([]);
});

test.for(SDKS)("the %s client drives it through the bundled Lambda", async (sdk, { onTestFinished }) => {
  const url = "https://plumbline.test";
  const [{ stack, provider }, issuer, folder] = await Promise.all([
    reportStack(3, { reply: obedient }),
    startLoopbackIssuer(),
    scratchDir(),
  ]);
  onTestFinished(() => issuer.close());
  await buildHandler("mcp", folder);
  const variables = {
    ...provider.env,
    PUBLIC_URL: url,
    AUTH_ISSUER: issuer.url,
    AUTH_CLIENT_IDS: Object.values(CLIENTS).join(),
  };
  const fetch = await startLambda(folder, stack.services, variables);
  expect((await fetch(`${url}/mcp`, { method: "POST", body: "{}" })).status).toBe(401);

  const token = await issuer.accessToken({ groups: ["operator"], client_id: CLIENTS.mcp, scope: mcpScopeOf(url) });
  const headers = { authorization: `Bearer ${token}`, origin: url };
  await driveLoop(await connect(url, sdk, { fetch, headers }), provider);
});
