import { Duration, SecretValue } from "aws-cdk-lib";
import { AttributeType, BillingMode, Table } from "aws-cdk-lib/aws-dynamodb";
import { type IRole, PolicyStatement } from "aws-cdk-lib/aws-iam";
import type { Bucket } from "aws-cdk-lib/aws-s3";
import { Secret } from "aws-cdk-lib/aws-secretsmanager";
import { Queue, QueueEncryption } from "aws-cdk-lib/aws-sqs";
import { Construct } from "constructs";
import type { HandlerName } from "../builds.ts";
import type { Environment } from "../environment.ts";
import { DEAD_LETTER_QUEUE, type ResourceEnv, TABLE, WORK_QUEUE } from "../resources.ts";
import { acceptFindings, privateBucket, removalPolicyOf } from "./common.ts";

/** As long as DynamoDB's point-in-time recovery, so that a restored table finds every object that it points at. */
const RECOVERY_WINDOW = Duration.days(35);

/** What a handler needs beyond reading and writing the store. The patterns are of object keys. */
interface Needs {
  /** Planning, launching or mending a run takes the queue, the keys, and rows that come and go. */
  runsEvals: boolean;
  deletes?: string;
  uploadsInParts?: string;
}

const NEEDS: Record<HandlerName, Needs> = {
  api: { runsEvals: true },
  // It takes back a diagnosis whose audit event could not be written.
  mcp: { runsEvals: true, deletes: "diagnoses/*" },
  publisher: { runsEvals: false },
  scheduler: { runsEvals: true },
  worker: { runsEvals: true, deletes: "*", uploadsInParts: "exports/*" },
};

/** Everything that holds state: the table, the bucket, the queues and the keys. */
export class Data extends Construct {
  readonly table: Table;
  readonly bucket: Bucket;
  readonly queue: Queue;
  readonly deadLetterQueue: Queue;
  readonly keys: Secret;

  constructor(scope: Construct, id: string, environment: Environment) {
    super(scope, id);
    const removalPolicy = removalPolicyOf(environment);

    this.table = new Table(this, "Table", {
      partitionKey: { name: TABLE.partitionKey, type: AttributeType.STRING },
      sortKey: { name: TABLE.sortKey, type: AttributeType.STRING },
      timeToLiveAttribute: TABLE.ttlAttribute,
      billingMode: BillingMode.PAY_PER_REQUEST,
      pointInTimeRecoverySpecification: { pointInTimeRecoveryEnabled: true },
      deletionProtection: environment.retain_data,
      removalPolicy,
    });

    this.bucket = privateBucket(this, {
      versioned: true,
      lifecycleRules: [{ noncurrentVersionExpiration: RECOVERY_WINDOW, expiredObjectDeleteMarker: true }],
      removalPolicy,
    });

    const queueSettings = { encryption: QueueEncryption.SQS_MANAGED, enforceSSL: true };
    this.deadLetterQueue = new Queue(this, "DeadLetters", {
      ...queueSettings,
      visibilityTimeout: Duration.seconds(DEAD_LETTER_QUEUE.visibilitySeconds),
      retentionPeriod: Duration.days(14),
    });
    this.queue = new Queue(this, "Work", {
      ...queueSettings,
      visibilityTimeout: Duration.seconds(WORK_QUEUE.visibilitySeconds),
      deadLetterQueue: { queue: this.deadLetterQueue, maxReceiveCount: WORK_QUEUE.maxReceiveCount },
    });

    this.keys = new Secret(this, "Keys", {
      description: "Provider and target keys, as one JSON object of variable names and values",
      // CloudFormation writes this only when it changes, so a deploy leaves the team's keys alone.
      secretStringValue: SecretValue.unsafePlainText("{}"),
      removalPolicy,
    });
    acceptFindings(this.keys, { SMG4: "Model providers issue these keys, so Secrets Manager cannot rotate them." });
  }

  /** The secret is named only to a handler that may read it. */
  getVariables(handler: HandlerName): ResourceEnv & { SECRET_ARN?: string } {
    return {
      TABLE_NAME: this.table.tableName,
      BUCKET_NAME: this.bucket.bucketName,
      QUEUE_URL: this.queue.queueUrl,
      DEAD_LETTER_QUEUE_URL: this.deadLetterQueue.queueUrl,
      ...(NEEDS[handler].runsEvals && { SECRET_ARN: this.keys.secretArn }),
    };
  }

  /** Never a table scan, or the deletion of an object's versions, which are its backup. */
  grantUse(role: IRole, handler: HandlerName): void {
    const { runsEvals, deletes, uploadsInParts } = NEEDS[handler];
    const allow = (resource: string, ...actions: string[]): void => {
      role.addToPrincipalPolicy(new PolicyStatement({ resources: [resource], actions }));
    };
    const { tableArn } = this.table;
    allow(tableArn, "dynamodb:GetItem", "dynamodb:PutItem", "dynamodb:Query", "dynamodb:UpdateItem");
    allow(this.bucket.arnForObjects("*"), "s3:GetObject", "s3:PutObject");
    // Without this, S3 answers 403 for a missing key, not 404.
    allow(this.bucket.bucketArn, "s3:ListBucket");
    if (deletes) allow(this.bucket.arnForObjects(deletes), "s3:DeleteObject");
    if (uploadsInParts) allow(this.bucket.arnForObjects(uploadsInParts), "s3:AbortMultipartUpload");
    if (!runsEvals) return;
    allow(tableArn, "dynamodb:BatchWriteItem", "dynamodb:DeleteItem");
    allow(this.queue.queueArn, "sqs:SendMessage", "sqs:GetQueueAttributes");
    allow(this.keys.secretArn, "secretsmanager:GetSecretValue");
  }
}
