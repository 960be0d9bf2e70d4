import { z } from "zod";

/** Cognito matches a callback exactly, port included. */
export const CLI_CALLBACK_URL = "http://localhost:8976/callback";

export const LOOPBACK_NAMES = ["127.0.0.1", "localhost", "[::1]"];

export function isSafeForTokens(address: string): boolean {
  const url = URL.parse(address);
  return url?.protocol === "https:" || (url?.protocol === "http:" && LOOPBACK_NAMES.includes(url.hostname));
}

export const SafeAddress = z.string().refine(isSafeForTokens, "must be an https address");

/** The MCP endpoint, as OAuth names it. */
export function mcpResourceOf(publicUrl: string): string {
  return `${publicUrl}/mcp`;
}

export const MCP_SCOPE_NAME = "use";

/** Cognito puts a resource's name before each of its scopes. */
export function mcpScopeOf(publicUrl: string): string {
  return `${mcpResourceOf(publicUrl)}/${MCP_SCOPE_NAME}`;
}
