export const CONSOLE_PATH = "/mlops/agent-evals";

/** The console may load and call nothing but its own origin, and the origins that it signs in at. */
export function consoleSecurityPolicy(signInOrigins: string[]): string {
  return [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "font-src 'self'",
    "img-src 'self' data:",
    ["connect-src 'self'", ...signInOrigins].join(" "),
    "base-uri 'none'",
    "form-action 'self'",
    "frame-ancestors 'none'",
  ].join("; ");
}
