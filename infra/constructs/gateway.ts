import { Aws } from "aws-cdk-lib";
import { AccessLogFormat } from "aws-cdk-lib/aws-apigateway";
import { HttpApi, LogGroupLogDestination } from "aws-cdk-lib/aws-apigatewayv2";
import { HttpLambdaIntegration } from "aws-cdk-lib/aws-apigatewayv2-integrations";
import type { IFunction } from "aws-cdk-lib/aws-lambda";
import { Construct } from "constructs";
import type { Environment } from "../environment.ts";
import { acceptFindings, logGroupIn } from "./common.ts";

/** No headers and no query, which could hold a token. */
const ACCESS_LOG = {
  request_id: "$context.requestId",
  time: "$context.requestTime",
  method: "$context.httpMethod",
  path: "$context.path",
  status: "$context.status",
  latency_ms: "$context.responseLatency",
  error: "$context.integrationErrorMessage",
};

/** The HTTP API. It exists before its routes, so the site can point at it while its Lambdas know the site's address. */
export class Gateway extends Construct {
  readonly httpApi: HttpApi;
  readonly host: string;

  constructor(scope: Construct, id: string, environment: Environment) {
    super(scope, id);
    this.httpApi = new HttpApi(this, "HttpApi", { apiName: Aws.STACK_NAME, createDefaultStage: false });
    this.httpApi.addStage("Stage", {
      autoDeploy: true,
      // Bounds what a stranger's refused requests can cost.
      throttle: { rateLimit: 100, burstLimit: 200 },
      accessLogSettings: {
        destination: new LogGroupLogDestination(logGroupIn(this, environment)),
        format: AccessLogFormat.custom(JSON.stringify(ACCESS_LOG)),
      },
    });
    this.host = `${this.httpApi.apiId}.execute-api.${Aws.REGION}.${Aws.URL_SUFFIX}`;
    acceptFindings(this, {
      APIG4: "The handlers check every token: a gateway authorizer knows neither API tokens nor MCP's challenge.",
    });
  }

  route(paths: string[], handler: IFunction): void {
    const integration = new HttpLambdaIntegration("Lambda", handler);
    for (const path of paths) this.httpApi.addRoutes({ path, integration });
  }
}
