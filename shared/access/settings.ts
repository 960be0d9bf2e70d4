import { z } from "zod";
import type { Environment } from "../providers/environment.ts";
import { SafeAddress } from "./addresses.ts";

const AuthSettings = z
  .object({ AUTH_ISSUER: SafeAddress, AUTH_CLIENT_IDS: z.string().regex(/^[^,]/), PUBLIC_URL: SafeAddress })
  .transform(({ AUTH_ISSUER, AUTH_CLIENT_IDS, PUBLIC_URL }) => {
    const [console = "", cli, mcp] = AUTH_CLIENT_IDS.split(",");
    return { issuer: AUTH_ISSUER, clients: { console, cli, mcp }, publicUrl: new URL(PUBLIC_URL).origin };
  });
export type AuthSettings = z.infer<typeof AuthSettings>;

/** Null unless all of them are there and sound. */
export function readAuthSettings(env: Environment): AuthSettings | null {
  return AuthSettings.safeParse(env).data ?? null;
}
