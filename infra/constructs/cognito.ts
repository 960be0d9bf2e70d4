import { Aws, CfnOutput, Duration, Stack } from "aws-cdk-lib";
import {
  AccountRecovery,
  CfnManagedLoginBranding,
  CfnUserPoolUser,
  CfnUserPoolUserToGroupAttachment,
  FeaturePlan,
  ManagedLoginVersion,
  Mfa,
  OAuthScope,
  ResourceServerScope,
  UserPool,
} from "aws-cdk-lib/aws-cognito";
import { Construct } from "constructs";
import { CLI_CALLBACK_URL, MCP_SCOPE_NAME, mcpResourceOf } from "../../shared/access/addresses.ts";
import { CONSOLE_PATH } from "../console-hosting.ts";
import type { CognitoSignIn, Environment } from "../environment.ts";
import type { Issuer } from "../sign-in.ts";
import { acceptFindings, removalPolicyOf, uniqueName } from "./common.ts";

/** A user pool that nobody can join uninvited, with a group for each role. */
export class Cognito extends Construct implements Issuer {
  readonly url: string;
  readonly origins: string[];
  readonly #pool: UserPool;
  readonly #settings: CognitoSignIn;

  constructor(scope: Construct, id: string, settings: CognitoSignIn, environment: Environment) {
    super(scope, id);
    this.#settings = settings;
    this.#pool = new UserPool(this, "Users", {
      userPoolName: Aws.STACK_NAME,
      featurePlan: FeaturePlan.ESSENTIALS,
      selfSignUpEnabled: false,
      userInvitation: {
        emailSubject: "Your Plumbline account",
        // Cognito's own wording puts a full stop straight after the password, where it gets copied too.
        emailBody: "Sign in to Plumbline as {username} within 7 days, with this temporary password: {####}",
      },
      signInAliases: { email: true },
      signInCaseSensitive: false,
      keepOriginal: { email: true },
      accountRecovery: AccountRecovery.EMAIL_ONLY,
      mfa: settings.require_mfa ? Mfa.REQUIRED : Mfa.OPTIONAL,
      mfaSecondFactor: { otp: true, sms: false },
      passwordPolicy: { minLength: 12, requireUppercase: true, requireDigits: true, requireSymbols: true },
      deletionProtection: environment.retain_data,
      removalPolicy: removalPolicyOf(environment),
    });
    acceptFindings(this.#pool, {
      COG2: "An environment chooses for itself, with `require_mfa`.",
      COG8: "Threat protection needs the Plus plan, which has no free tier; the pool is by invitation only.",
    });

    const domain = this.#pool.addDomain("Domain", {
      cognitoDomain: { domainPrefix: uniqueName() },
      managedLoginVersion: ManagedLoginVersion.NEWER_MANAGED_LOGIN,
    });
    this.url = this.#pool.userPoolProviderUrl;
    this.origins = [`https://cognito-idp.${Aws.REGION}.${Aws.URL_SUFFIX}`, domain.baseUrl()];
    this.#addRolesAndFirstAdmin();
    this.#output("UserPoolId", this.#pool.userPoolId);
  }

  clientIdsFor(siteUrl: string): string[] {
    const use = new ResourceServerScope({ scopeName: MCP_SCOPE_NAME, scopeDescription: "Use Plumbline's MCP tools" });
    // An MCP client names the endpoint as its `resource`, and Cognito refuses one that it does not know.
    const mcp = this.#pool.addResourceServer("Mcp", {
      identifier: mcpResourceOf(siteUrl),
      userPoolResourceServerName: "mcp",
      scopes: [use],
    });
    const mcpClientId = this.#addClient(
      "Agents",
      this.#settings.mcp_callback_urls,
      OAuthScope.resourceServer(mcp, use),
    );
    this.#output("McpClientId", mcpClientId);
    return [
      this.#addClient("Console", [`${siteUrl}${CONSOLE_PATH}`]),
      this.#addClient("Cli", [CLI_CALLBACK_URL]),
      mcpClientId,
    ];
  }

  /** A public client with the code flow alone, which its users secure with PKCE. */
  #addClient(id: string, callbackUrls: string[], ...scopes: OAuthScope[]): string {
    const { userPoolClientId: clientId } = this.#pool.addClient(id, {
      generateSecret: false,
      preventUserExistenceErrors: true,
      authFlows: { userSrp: true },
      accessTokenValidity: Duration.hours(1),
      refreshTokenValidity: Duration.days(7),
      oAuth: {
        flows: { authorizationCodeGrant: true },
        scopes: [OAuthScope.OPENID, OAuthScope.EMAIL, ...scopes],
        callbackUrls,
        logoutUrls: callbackUrls,
      },
    });
    // Managed login shows no page for a client that has no style.
    const { userPoolId } = this.#pool;
    new CfnManagedLoginBranding(this, `${id}Style`, { userPoolId, clientId, useCognitoProvidedValues: true });
    return clientId;
  }

  #addRolesAndFirstAdmin(): void {
    const { userPoolId } = this.#pool;
    for (const groupName of ["viewer", "operator"]) this.#pool.addGroup(groupName, { groupName });
    const { groupName } = this.#pool.addGroup("admin", { groupName: "admin" });
    const admin = new CfnUserPoolUser(this, "FirstAdmin", {
      userPoolId,
      username: this.#settings.admin_email,
      desiredDeliveryMediums: ["EMAIL"],
      userAttributes: [
        { name: "email", value: this.#settings.admin_email },
        { name: "email_verified", value: "true" },
      ],
    });
    new CfnUserPoolUserToGroupAttachment(this, "FirstAdminRole", { userPoolId, groupName, username: admin.ref });
  }

  #output(name: string, value: string): void {
    new CfnOutput(Stack.of(this), name, { value });
  }
}
