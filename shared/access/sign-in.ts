import { z } from "zod";
import { SafeAddress } from "./addresses.ts";

export const Endpoints = z.object({
  authorization_endpoint: SafeAddress,
  token_endpoint: SafeAddress,
  revocation_endpoint: SafeAddress.optional(),
  end_session_endpoint: SafeAddress.optional(),
});

/** All that the console or the CLI needs to sign someone in. None of it is secret. */
export const OAuthClient = Endpoints.extend({ client_id: z.string(), scope: z.string() });
export type OAuthClient = z.infer<typeof OAuthClient>;

export const SignIn = z.discriminatedUnion("required", [
  z.object({ required: z.literal(false) }),
  z.object({ required: z.literal(true), console: OAuthClient, cli: OAuthClient.nullable() }),
]);
export type SignIn = z.infer<typeof SignIn>;

export const Session = z.object({
  access_token: z.string(),
  refresh_token: z.string().optional(),
  /** Both in epoch milliseconds, by this machine's clock. */
  renew_at: z.number(),
  valid_until: z.number(),
});
export type Session = z.infer<typeof Session>;
