import { Duration } from "aws-cdk-lib";
import { Construct } from "constructs";
import type { HandlerName } from "../builds.ts";
import type { Issuer } from "../sign-in.ts";
import type { Gateway } from "./gateway.ts";
import { Handler, type HandlerContext } from "./handler.ts";

interface ApiProps extends HandlerContext {
  gateway: Gateway;
  issuer: Issuer;
  url: string;
}

/** The Lambdas that answer requests: the HTTP API and the MCP endpoint. */
export class Api extends Construct {
  constructor(scope: Construct, id: string, { gateway, issuer, url, ...context }: ApiProps) {
    super(scope, id);
    const variables = { AUTH_ISSUER: issuer.url, AUTH_CLIENT_IDS: issuer.clientIdsFor(url).join(","), PUBLIC_URL: url };
    // CPU comes with memory, and someone is waiting. The timeout is just inside the gateway's 30 s.
    const options = { memorySize: 1024, timeout: Duration.seconds(29) };
    const serve = (handlerId: string, name: HandlerName, paths: string[]): void => {
      gateway.route(paths, new Handler(this, handlerId, { ...context, name, options, variables }).function);
    };

    serve("Http", "api", ["/api/{proxy+}"]);
    serve("Mcp", "mcp", ["/mcp", "/.well-known/{proxy+}"]);
  }
}
