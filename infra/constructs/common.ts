import { Aws, Duration, Fn, RemovalPolicy, Validations } from "aws-cdk-lib";
import { LogGroup, type RetentionDays } from "aws-cdk-lib/aws-logs";
import { BlockPublicAccess, Bucket, BucketEncryption, type BucketProps } from "aws-cdk-lib/aws-s3";
import { Topic } from "aws-cdk-lib/aws-sns";
import { EmailSubscription } from "aws-cdk-lib/aws-sns-subscriptions";
import type { Construct } from "constructs";
import type { Environment } from "../environment.ts";

/** Accepts cdk-nag findings on a construct and all below it, each with its reason. */
export function acceptFindings(scope: Construct, reasons: Record<string, string>): void {
  for (const [rule, reason] of Object.entries(reasons)) {
    Validations.of(scope).acknowledge({ id: `AwsSolutions-${rule}`, reason });
  }
}

/** For a name that must be unique across regions or accounts. The stack's id ends in a UUID, and gives nothing away. */
export function uniqueName(): string {
  return `plumbline-${Fn.select(2, Fn.split("/", Aws.STACK_ID))}`;
}

export function removalPolicyOf({ retain_data }: Environment): RemovalPolicy {
  return retain_data ? RemovalPolicy.RETAIN : RemovalPolicy.DESTROY;
}

export function logGroupIn(scope: Construct, environment: Environment): LogGroup {
  const retention = environment.log_retention_days as RetentionDays;
  return new LogGroup(scope, "Logs", { retention, removalPolicy: RemovalPolicy.DESTROY });
}

export function privateBucket(scope: Construct, props: BucketProps): Bucket {
  const bucket = new Bucket(scope, "Bucket", {
    blockPublicAccess: BlockPublicAccess.BLOCK_ALL,
    encryption: BucketEncryption.S3_MANAGED,
    enforceSSL: true,
    autoDeleteObjects: props.removalPolicy === RemovalPolicy.DESTROY,
    ...props,
  });
  bucket.addLifecycleRule({ abortIncompleteMultipartUploadAfter: Duration.days(1) });
  acceptFindings(bucket, {
    S1: "Only this stack's roles use the bucket, and the gateway logs the requests behind that.",
  });
  return bucket;
}

export function emailTopic(scope: Construct, id: string, emails: string[]): Topic {
  const topic = new Topic(scope, id, { enforceSSL: true });
  for (const email of new Set(emails)) topic.addSubscription(new EmailSubscription(email));
  return topic;
}
