import { Duration, RemovalPolicy } from "aws-cdk-lib";
import { Certificate } from "aws-cdk-lib/aws-certificatemanager";
import {
  AllowedMethods,
  type BehaviorOptions,
  CachePolicy,
  Distribution,
  Function as EdgeFunction,
  FunctionCode,
  FunctionEventType,
  FunctionRuntime,
  HeadersFrameOption,
  HeadersReferrerPolicy,
  OriginRequestPolicy,
  ResponseHeadersPolicy,
  S3OriginAccessControl,
  ViewerProtocolPolicy,
} from "aws-cdk-lib/aws-cloudfront";
import { HttpOrigin, S3BucketOrigin } from "aws-cdk-lib/aws-cloudfront-origins";
import { AaaaRecord, ARecord, HostedZone, RecordTarget } from "aws-cdk-lib/aws-route53";
import { CloudFrontTarget } from "aws-cdk-lib/aws-route53-targets";
import type { Bucket } from "aws-cdk-lib/aws-s3";
import { Construct } from "constructs";
import type { Builds } from "../builds.ts";
import { CONSOLE_PATH, consoleSecurityPolicy } from "../console-hosting.ts";
import type { Domain, Environment } from "../environment.ts";
import { acceptFindings, privateBucket, uniqueName } from "./common.ts";
import { ConsoleFiles } from "./console-files.ts";
import type { Gateway } from "./gateway.ts";

interface SiteProps {
  environment: Environment;
  builds: Builds;
  gateway: Gateway;
  signInOrigins: string[];
}

// A custom error page would also turn the API's 403 and 404 into HTML, so the console's routes are rewritten instead.
// A route may end in a dot and letters, as a model's name does, so files are known by their place.
const CONSOLE_ROUTER = `function handler(event) {
  var request = event.request;
  var base = "${CONSOLE_PATH}";
  if (request.uri === "/") return { statusCode: 302, headers: { location: { value: base } } };
  if (request.uri !== base && !request.uri.startsWith(base + "/")) return { statusCode: 404 };
  var isFile = /^\\/(assets\\/.+|[^\\/]+\\.(ico|png|svg|txt))$/.test(request.uri.slice(base.length));
  if (!isFile) request.uri = base + "/index.html";
  return request;
}`;

/** One origin for the console, the API and MCP, so that none of them needs CORS. */
export class Site extends Construct {
  readonly url: string;

  constructor(scope: Construct, id: string, { environment, builds, gateway, signInOrigins }: SiteProps) {
    super(scope, id);
    const { domain } = environment;
    const bucket = privateBucket(this, { removalPolicy: RemovalPolicy.DESTROY });
    new ConsoleFiles(this, "Console", { folder: builds.console, bucket, environment });

    const api = apiBehavior(gateway);
    const distribution = new Distribution(this, "Distribution", {
      defaultBehavior: this.#consoleBehavior(bucket, signInOrigins),
      additionalBehaviors: { "/api/*": api, "/mcp": api, "/.well-known/*": api },
      domainNames: domain && [domain.name],
      certificate: domain && Certificate.fromCertificateArn(this, "Certificate", domain.certificate_arn),
    });
    acceptFindings(distribution, {
      CFR1: "Sign-in, not geography, decides who gets in.",
      CFR2: "A web ACL alone would cost twice the idle budget; the gateway throttles, and the handlers check tokens.",
      CFR3: "The gateway logs every request for data; the rest are the console's public files.",
    });
    if (!domain)
      acceptFindings(distribution, { CFR4: "CloudFront fixes the TLS policy of its own domain; set `domain`." });
    if (domain) this.#addDnsRecords(domain, distribution);
    this.url = `https://${domain?.name ?? distribution.distributionDomainName}`;
  }

  #consoleBehavior(bucket: Bucket, signInOrigins: string[]): BehaviorOptions {
    const router = new EdgeFunction(this, "Router", {
      runtime: FunctionRuntime.JS_2_0,
      code: FunctionCode.fromInline(CONSOLE_ROUTER),
    });
    // CloudFront's names are global, and CDK's would clash when an environment is deployed to a second region.
    const originAccessControl = new S3OriginAccessControl(this, "Access", { originAccessControlName: uniqueName() });
    return {
      origin: S3BucketOrigin.withOriginAccessControl(bucket, { originAccessControl }),
      viewerProtocolPolicy: ViewerProtocolPolicy.REDIRECT_TO_HTTPS,
      functionAssociations: [{ function: router, eventType: FunctionEventType.VIEWER_REQUEST }],
      responseHeadersPolicy: new ResponseHeadersPolicy(this, "Headers", {
        responseHeadersPolicyName: uniqueName(),
        securityHeadersBehavior: {
          contentSecurityPolicy: { contentSecurityPolicy: consoleSecurityPolicy(signInOrigins), override: true },
          contentTypeOptions: { override: true },
          frameOptions: { frameOption: HeadersFrameOption.DENY, override: true },
          referrerPolicy: { referrerPolicy: HeadersReferrerPolicy.NO_REFERRER, override: true },
          strictTransportSecurity: { accessControlMaxAge: Duration.days(365), override: true },
        },
      }),
    };
  }

  #addDnsRecords({ name, hosted_zone }: Domain, distribution: Distribution): void {
    if (!hosted_zone) return;
    const record = {
      zone: HostedZone.fromHostedZoneAttributes(this, "Zone", {
        hostedZoneId: hosted_zone.id,
        zoneName: hosted_zone.name,
      }),
      recordName: name,
      target: RecordTarget.fromAlias(new CloudFrontTarget(distribution)),
    };
    new ARecord(this, "Ipv4", record);
    new AaaaRecord(this, "Ipv6", record);
  }
}

function apiBehavior(gateway: Gateway): BehaviorOptions {
  return {
    origin: new HttpOrigin(gateway.host),
    allowedMethods: AllowedMethods.ALLOW_ALL,
    // A redirect would come after the token had already crossed the network in the clear.
    viewerProtocolPolicy: ViewerProtocolPolicy.HTTPS_ONLY,
    // Only this pair passes Authorization on.
    cachePolicy: CachePolicy.CACHING_DISABLED,
    originRequestPolicy: OriginRequestPolicy.ALL_VIEWER_EXCEPT_HOST_HEADER,
    responseHeadersPolicy: ResponseHeadersPolicy.SECURITY_HEADERS,
  };
}
