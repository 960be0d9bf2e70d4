import { readFileSync } from "node:fs";
import { runInNewContext } from "node:vm";
import { Match } from "aws-cdk-lib/assertions";
import { type CfnQueue, Queue } from "aws-cdk-lib/aws-sqs";
import { describe, expect, it } from "vitest";
import { type PlumblineStack, readEnvironment } from "../../infra/index.ts";
import { cognito, handlersOf, propertiesOf, statementsOf, synthesise } from "./synth.ts";

const prod = synthesise(readEnvironment("config/environments/prod.yaml"));
const handlers = handlersOf(prod);

describe("stored data", () => {
  it("survives the deletion of prod, and can be restored", () => {
    prod.hasResource("AWS::DynamoDB::Table", {
      DeletionPolicy: "Retain",
      Properties: {
        BillingMode: "PAY_PER_REQUEST",
        DeletionProtectionEnabled: true,
        PointInTimeRecoverySpecification: { PointInTimeRecoveryEnabled: true },
        TimeToLiveSpecification: { AttributeName: "expires_at", Enabled: true },
      },
    });
    prod.hasResource("AWS::S3::Bucket", {
      DeletionPolicy: "Retain",
      Properties: { VersioningConfiguration: { Status: "Enabled" } },
    });
    prod.hasResource("AWS::SecretsManager::Secret", { DeletionPolicy: "Retain" });
    prod.hasResource("AWS::Cognito::UserPool", { DeletionPolicy: "Retain" });
  });

  it("goes with dev", () => {
    const { Resources } = synthesise(readEnvironment("config/environments/dev.yaml")).toJSON();
    expect(JSON.stringify(Resources)).not.toContain('"Retain"');
  });

  it("is never public, and has no name that another environment could want", () => {
    prod.allResourcesProperties("AWS::S3::Bucket", {
      BucketName: Match.absent(),
      PublicAccessBlockConfiguration: { BlockPublicAcls: true, BlockPublicPolicy: true, RestrictPublicBuckets: true },
    });
    prod.allResourcesProperties("AWS::SQS::Queue", { QueueName: Match.absent(), SqsManagedSseEnabled: true });
    prod.allResourcesProperties("AWS::DynamoDB::Table", { TableName: Match.absent() });
    for (const type of ["ResponseHeadersPolicy", "OriginAccessControl"]) {
      const [{ [`${type}Config`]: config }] = propertiesOf(prod, `AWS::CloudFront::${type}`);
      expect(JSON.stringify(config.Name)).toContain("AWS::StackId");
    }
  });
});

describe("handlers", () => {
  it.each(Object.keys(handlers))("%s runs on arm64 Node 26, and knows where everything is", (name) => {
    expect(handlers[name]).toMatchObject({ Runtime: "nodejs26.x", Architectures: ["arm64"] });
    expect(Object.keys(handlers[name].Environment.Variables)).toEqual(
      expect.arrayContaining([
        "TABLE_NAME",
        "BUCKET_NAME",
        "QUEUE_URL",
        "DEAD_LETTER_QUEUE_URL",
        ...(name === "publisher" ? [] : ["SECRET_ARN"]),
        "PROVIDER_LIMITS",
      ]),
    );
  });

  it.each(Object.keys(handlers))("%s may do only named actions on named resources", (name) => {
    const statements = statementsOf(prod, name);
    const actions = statements.flatMap((statement) => statement.actions);
    expect(actions).toContain("s3:ListBucket");
    expect(actions.filter((action) => /\*|Scan|DeleteObjectVersion|PutSecret/.test(action))).toEqual([]);
    expect(statements.flatMap((statement) => statement.resources)).not.toContain("*");
    for (const action of ["bedrock:InvokeModel", "sqs:ReceiveMessage", "sns:Publish"]) {
      expect(actions.includes(action)).toBe(name === "worker");
    }
  });

  it("lets only the worker delete evidence, and keeps the keys and the queue from the publisher", () => {
    const grants = (name, action) =>
      JSON.stringify(statementsOf(prod, name).filter(({ actions }) => actions.includes(action)));
    for (const name of ["api", "publisher", "scheduler"]) expect(grants(name, "s3:DeleteObject")).toBe("[]");
    expect(grants("mcp", "s3:DeleteObject").match(/"\/[^"]*"/g)).toEqual(['"/diagnoses/*"']);
    for (const action of ["secretsmanager:GetSecretValue", "sqs:SendMessage", "dynamodb:DeleteItem"]) {
      expect(grants("publisher", action)).toBe("[]");
    }
  });

  it("has a small worker that may wait long, and enqueue to itself", () => {
    expect(handlers.worker).toMatchObject({ MemorySize: 256, Timeout: 900, RecursiveLoop: "Allow" });
    prod.allResourcesProperties("AWS::SQS::Queue", { VisibilityTimeout: 6 * 900 });
    prod.hasResourceProperties("AWS::SQS::Queue", { RedrivePolicy: { maxReceiveCount: 5 } });
    prod.resourcePropertiesCountIs(
      "AWS::Lambda::EventSourceMapping",
      {
        BatchSize: 10,
        FunctionResponseTypes: ["ReportBatchItemFailures"],
        MaximumBatchingWindowInSeconds: Match.absent(),
      },
      2,
    );
  });

  it("sweeps each minute and launches each night", () => {
    const schedules = propertiesOf(prod, "AWS::Scheduler::Schedule");
    expect(schedules.map((each) => [each.ScheduleExpression, JSON.parse(each.Target.Input)])).toEqual([
      ["rate(1 minute)", { task: "sweep" }],
      [
        "cron(0 4 * * ? *)",
        {
          task: "nightly",
          scheduled_at: "<aws.scheduler.scheduled-time>",
          time_zone: "UTC",
          datasets: [],
          max_cost_usd: 5,
          batch: false,
          webhook: false,
        },
      ],
    ]);
  });
});

describe("access", () => {
  it("is by invitation and the code flow, with three roles and a first admin", () => {
    prod.hasResourceProperties("AWS::Cognito::UserPool", { AdminCreateUserConfig: { AllowAdminCreateUserOnly: true } });
    prod.allResourcesProperties("AWS::Cognito::UserPoolClient", { AllowedOAuthFlows: ["code"], GenerateSecret: false });
    expect(propertiesOf(prod, "AWS::Cognito::UserPoolGroup").map((group) => group.GroupName)).toEqual([
      "viewer",
      "operator",
      "admin",
    ]);
    prod.hasResourceProperties("AWS::Cognito::UserPoolUserToGroupAttachment", {
      GroupName: { Ref: Match.stringLikeRegexp("admin") },
    });
    expect(Object.keys(handlers.api.Environment.Variables)).toEqual(
      expect.arrayContaining(["AUTH_ISSUER", "AUTH_CLIENT_IDS", "PUBLIC_URL"]),
    );
  });

  it("passes tokens to the gateway over HTTPS, uncached, and leaves its errors alone", () => {
    const [{ DistributionConfig }] = propertiesOf(prod, "AWS::CloudFront::Distribution");
    expect(DistributionConfig.CustomErrorResponses).toBeUndefined();
    expect(DistributionConfig.CacheBehaviors).toMatchObject(
      ["/api/*", "/mcp", "/.well-known/*"].map((PathPattern) => ({
        PathPattern,
        ViewerProtocolPolicy: "https-only",
        CachePolicyId: "4135ea2d-6df8-44a3-9df3-4b5a84be39ad",
        OriginRequestPolicyId: "b689b0a8-53d0-40ab-baf2-68738e2966ac",
      })),
    );
  });

  it.each([
    ["/", { statusCode: 302, headers: { location: { value: "/mlops/agent-evals" } } }],
    ["/mlops/agent-evals", { uri: "/mlops/agent-evals/index.html" }],
    ["/mlops/agent-evals/experiments/gpt-4.1.svg", { uri: "/mlops/agent-evals/index.html" }],
    ["/mlops/agent-evals/assets/app-1a2b.js", { uri: "/mlops/agent-evals/assets/app-1a2b.js" }],
    ["/mlops/agent-evals/favicon.svg", { uri: "/mlops/agent-evals/favicon.svg" }],
    ["/mlops/agent-evals-other", { statusCode: 404 }],
  ])("routes %s at the edge", (uri, expected) => {
    const [{ FunctionCode }] = propertiesOf(prod, "AWS::CloudFront::Function");
    expect(runInNewContext(`${FunctionCode}; handler(event)`, { event: { request: { uri } } })).toEqual(expected);
  });
});

describe("running it", () => {
  it("has a runbook for each alarm, and lets CloudWatch send it", () => {
    const runbook = readFileSync("docs/operations.md", "utf8");
    const alarms = propertiesOf(prod, "AWS::CloudWatch::Alarm");
    expect(alarms).toHaveLength(9);
    for (const alarm of alarms) expect(runbook).toContain(`### ${/"(\w+)"/.exec(alarm.AlarmDescription)?.[1]}\n`);
    prod.hasResourceProperties("AWS::SNS::TopicPolicy", {
      Topics: alarms[0].AlarmActions,
      PolicyDocument: {
        Statement: Match.arrayWith([
          Match.objectLike({ Effect: "Allow", Principal: { Service: "cloudwatch.amazonaws.com" } }),
        ]),
      },
    });
  });

  it("has nothing that is billed by the hour, and no log kept for ever", () => {
    for (const type of ["EC2::NatGateway", "KMS::Key", "WAFv2::WebACL", "CloudWatch::Dashboard", "Lambda::Alias"]) {
      prod.resourceCountIs(`AWS::${type}`, 0);
    }
    prod.allResourcesProperties("AWS::Logs::LogGroup", { RetentionInDays: 30 });
  });
});

describe("optional settings", () => {
  it("all reach the template", () => {
    const template = synthesise({
      account: "123456789012",
      region: "eu-west-1",
      sign_in: { type: "oidc", issuer: "https://id.example.com/team", client_ids: ["web", "cli"] },
      max_executions_per_launch: 500,
      max_workers: 7,
      provider_limits: { openai: { tokens_per_minute: 30000 } },
      addresses: { DOCS_AGENT_URL: "https://agent.example.com/ask" },
      bedrock_models: ["anthropic.*"],
      alarm_emails: ["oncall@example.com"],
      dashboard: true,
      nightly: {
        at: "23:05",
        time_zone: "Europe/Berlin",
        datasets: ["cmdline"],
        max_cost_usd: 2,
        batch: true,
        webhook: true,
      },
      domain: {
        name: "evals.example.com",
        certificate_arn: "arn:aws:acm:us-east-1:123456789012:certificate/11111111-2222-3333-4444-555555555555",
        hosted_zone: { id: "Z0123456789", name: "example.com" },
      },
      vpc: { subnet_ids: ["subnet-0123456789abcdef0"], security_group_ids: ["sg-0123456789abcdef0"] },
    });
    const { api, worker } = handlersOf(template);

    expect(api.Environment.Variables).toMatchObject({
      AUTH_ISSUER: "https://id.example.com/team",
      AUTH_CLIENT_IDS: "web,cli",
      PUBLIC_URL: "https://evals.example.com",
      MAX_EVAL_EXECUTIONS_PER_LAUNCH: "500",
      PROVIDER_LIMITS: '{"openai":{"tokens_per_minute":30000}}',
      DOCS_AGENT_URL: "https://agent.example.com/ask",
    });
    expect([api.VpcConfig, worker.VpcConfig.SubnetIds]).toEqual([undefined, ["subnet-0123456789abcdef0"]]);
    expect(
      statementsOf(template, "worker").find(({ actions }) => actions.includes("bedrock:InvokeModel")),
    ).toBeDefined();
    expect(JSON.stringify(statementsOf(template, "worker"))).toContain("foundation-model/anthropic.*");
    expect(JSON.stringify(propertiesOf(template, "AWS::CloudFront::ResponseHeadersPolicy"))).toContain(
      "connect-src 'self' https://id.example.com;",
    );
    template.resourceCountIs("AWS::Cognito::UserPool", 0);
    template.resourceCountIs("AWS::CloudWatch::Dashboard", 1);
    template.resourceCountIs("AWS::Route53::RecordSet", 2);
    template.hasResourceProperties("AWS::SNS::Subscription", { Endpoint: "oncall@example.com" });
    template.hasResourceProperties("AWS::Lambda::EventSourceMapping", { ScalingConfig: { MaximumConcurrency: 7 } });
    template.hasResourceProperties("AWS::Scheduler::Schedule", {
      ScheduleExpression: "cron(5 23 * * ? *)",
      ScheduleExpressionTimezone: "Europe/Berlin",
      Target: { Input: Match.serializedJson(Match.objectLike({ batch: true, webhook: true })) },
    });
  });

  it("cannot replace a variable that the stack sets", () => {
    const settings = { sign_in: cognito, addresses: { AUTH_ISSUER: "https://id.example.com" } };
    expect(() => synthesise(settings)).toThrow(/addresses.AUTH_ISSUER: the stack sets/);
  });
});

it("is checked by cdk-nag and by CDK's template validation", () => {
  const withFault = (fault: (stack: PlumblineStack) => void) => () => synthesise({ sign_in: cognito }, fault);
  expect(withFault((stack) => new Queue(stack, "Bare"))).toThrow(/AwsSolutions-SQS3/);
  expect(
    withFault(({ data }) => (data.queue.node.defaultChild as CfnQueue).addPropertyOverride("DelaySeconds", 901)),
  ).toThrow(/901/);
});
