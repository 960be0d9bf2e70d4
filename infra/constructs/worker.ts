import { Aws, Duration } from "aws-cdk-lib";
import { PolicyStatement } from "aws-cdk-lib/aws-iam";
import { type CfnFunction, RecursiveLoop } from "aws-cdk-lib/aws-lambda";
import { SqsEventSource } from "aws-cdk-lib/aws-lambda-event-sources";
import type { Topic } from "aws-cdk-lib/aws-sns";
import type { Queue } from "aws-cdk-lib/aws-sqs";
import { Construct } from "constructs";
import type { Vpc } from "../environment.ts";
import { WORKER_BATCH_SIZE, WORKER_TIMEOUT_SECONDS } from "../resources.ts";
import { acceptFindings, emailTopic } from "./common.ts";
import { Handler, type HandlerContext } from "./handler.ts";

/** The least that Lambda accepts. */
const DEAD_LETTER_CONCURRENCY = 2;

const NETWORK_INTERFACE_ACTIONS = [
  "ec2:AssignPrivateIpAddresses",
  "ec2:CreateNetworkInterface",
  "ec2:DeleteNetworkInterface",
  "ec2:DescribeNetworkInterfaces",
  "ec2:DescribeSubnets",
  "ec2:UnassignPrivateIpAddresses",
];

/** Does everything slow. It spends its time waiting for models, and waiting is billed by memory, so it is small. */
export class Worker extends Construct {
  readonly handler: Handler;
  readonly nightlyTopic: Topic;

  constructor(scope: Construct, id: string, { url, ...context }: HandlerContext & { url: string }) {
    super(scope, id);
    const { environment, data } = context;
    this.nightlyTopic = emailTopic(this, "NightlyReports", environment.nightly?.report_emails ?? []);
    this.handler = new Handler(this, "Handler", {
      ...context,
      name: "worker",
      options: {
        memorySize: 256,
        timeout: Duration.seconds(WORKER_TIMEOUT_SECONDS),
        // A long wait is a chain of messages to its own queue, which Lambda would cut after about 16 links.
        recursiveLoop: RecursiveLoop.ALLOW,
      },
      variables: { NIGHTLY_TOPIC_ARN: this.nightlyTopic.topicArn, PUBLIC_URL: url },
    });
    this.nightlyTopic.grantPublish(this.handler.role);
    this.#consume(data.queue, environment.max_workers);
    this.#consume(data.deadLetterQueue, DEAD_LETTER_CONCURRENCY);
    if (environment.bedrock_models.length > 0) this.#allowBedrock(environment.bedrock_models);
    if (environment.vpc) this.#join(environment.vpc);
  }

  /** No batching window: with one, Lambda may hold a message for 20 s on a quiet queue. */
  #consume(queue: Queue, maxConcurrency: number): void {
    const settings = { batchSize: WORKER_BATCH_SIZE, reportBatchItemFailures: true, maxConcurrency };
    this.handler.function.addEventSource(new SqsEventSource(queue, settings));
  }

  #allowBedrock(models: string[]): void {
    // An inference profile is named `<area>.<model>`, and calls the model in any region of that area.
    const resources = models.flatMap((model) => [
      `arn:${Aws.PARTITION}:bedrock:*::foundation-model/${model}`,
      `arn:${Aws.PARTITION}:bedrock:*:${Aws.ACCOUNT_ID}:inference-profile/*${model === "*" ? "" : `.${model}`}`,
    ]);
    this.handler.role.addToPolicy(new PolicyStatement({ actions: ["bedrock:InvokeModel"], resources }));
    acceptFindings(this.handler.role, {
      IAM5: "Which models to compare is the user's choice, within `bedrock_models`.",
    });
  }

  /** By id alone, because importing the VPC would need a look-up in the account. */
  #join({ subnet_ids, security_group_ids }: Vpc): void {
    const resource = this.handler.function.node.defaultChild as CfnFunction;
    resource.vpcConfig = { subnetIds: subnet_ids, securityGroupIds: security_group_ids };
    this.handler.role.addToPolicy(new PolicyStatement({ actions: NETWORK_INTERFACE_ACTIONS, resources: ["*"] }));
    acceptFindings(this.handler.role, { IAM5: "Lambda needs its network interface actions on every resource." });
  }
}
