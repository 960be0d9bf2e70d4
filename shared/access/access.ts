import type { Environment } from "../providers/environment.ts";
import type { Store } from "../store/store.ts";
import { parseSecret } from "./api-token.ts";
import { type Audience, type Authenticate, UnauthenticatedError } from "./caller.ts";
import { admit } from "./claims.ts";
import type { Issuer } from "./issuer.ts";
import { type AuthSettings, readAuthSettings } from "./settings.ts";
import { Endpoints, type SignIn } from "./sign-in.ts";
import { callerOfToken } from "./tokens.ts";

/** How a deployed handler knows who is calling. */
export interface Access {
  settings: AuthSettings | null;
  authenticate: Authenticate;
  describeSignIn(): Promise<SignIn>;
}

async function refuse(): Promise<never> {
  throw new UnauthenticatedError("This server refuses everyone; set its AUTH_ISSUER, AUTH_CLIENT_IDS and PUBLIC_URL");
}

function bearerOf(request: Request): string {
  const [, token] = /^Bearer +(\S+)$/i.exec(request.headers.get("Authorization") ?? "") ?? [];
  if (token) return token;
  throw new UnauthenticatedError("Sign in with `plumbline login`, or send an API token (for the CLI, PLUMBLINE_TOKEN)");
}

export function createAccess(store: Store, env: Environment, audience: Audience): Access {
  const settings = readAuthSettings(env);
  if (!settings) return { settings, authenticate: refuse, describeSignIn: refuse };

  let loading: Promise<Issuer> | undefined;
  const loadIssuer = (): Promise<Issuer> => {
    loading ??= import("./issuer.ts").then(({ Issuer }) => new Issuer(settings.issuer));
    return loading;
  };

  return {
    settings,
    async authenticate(request) {
      const secret = bearerOf(request);
      const apiToken = parseSecret(secret);
      if (apiToken) return callerOfToken(store, { id: apiToken.id, secret }, audience);
      const issuer = await loadIssuer();
      const { subject, role } = admit(await issuer.verify(secret), audience, settings);
      return { id: (await issuer.emailOf(subject, secret)) ?? subject, role };
    },
    async describeSignIn() {
      const discovery = await (await loadIssuer()).discover();
      // Most issuers give a refresh token only for this scope, and Cognito refuses a request that names it.
      const scope = `openid email${discovery.scopes_supported.includes("offline_access") ? " offline_access" : ""}`;
      const common = { ...Endpoints.parse(discovery), scope };
      const { console, cli } = settings.clients;
      return {
        required: true,
        console: { ...common, client_id: console },
        cli: cli ? { ...common, client_id: cli } : null,
      };
    },
  };
}
