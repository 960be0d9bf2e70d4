import { ACCOUNT, type AwsCall, REGION } from "./calls.ts";

export interface Permission {
  action: string;
  resource: string;
}

export interface Statement {
  Effect: string;
  Action: string | string[];
  Resource: string | string[];
  Condition?: unknown;
}

const S3_ACTIONS = { GET: "GetObject", HEAD: "GetObject", PUT: "PutObject", POST: "PutObject", DELETE: "DeleteObject" };
const S3_KNOWN_QUERY = ["x-id", "uploads", "uploadId", "partNumber"];

function neededInS3({ operation, url, status }: AwsCall): Permission[] {
  const [, bucket, ...key] = decodeURIComponent(url.pathname).split("/");
  if (!key.join("") || [...url.searchParams.keys()].some((name) => !S3_KNOWN_QUERY.includes(name))) {
    throw new Error(`Say which permissions S3 needs for ${operation} ${url}`);
  }
  const isAbort = operation === "DELETE" && url.searchParams.has("uploadId");
  const action = `s3:${isAbort ? "AbortMultipartUpload" : S3_ACTIONS[operation]}`;
  // Without the second, S3 answers 403 for a missing key.
  return [
    { action, resource: `arn:aws:s3:::${bucket}/${key.join("/")}` },
    ...(status === 404 ? [{ action: "s3:ListBucket", resource: `arn:aws:s3:::${bucket}` }] : []),
  ];
}

function resourcesOf({ service, body }: AwsCall): string[] {
  if (service === "sns") return [String(new URLSearchParams(String(body)).get("TopicArn"))];
  const { TableName, RequestItems, QueueUrl, SecretId } = JSON.parse(String(body));
  const prefix = `arn:aws:${service}:${REGION}:${ACCOUNT}`;
  if (service === "secretsmanager") return [SecretId];
  if (service === "sqs") return [`${prefix}:${QueueUrl.split("/").at(-1)}`];
  if (service !== "dynamodb") throw new Error(`Say which resource a call to ${service} uses`);
  return (TableName ? [TableName] : Object.keys(RequestItems)).map((table) => `${prefix}:table/${table}`);
}

/** What IAM would ask of a role for this call. */
export function neededFor(call: AwsCall): Permission[] {
  if (call.service === "s3") return neededInS3(call);
  const action = `${call.service}:${call.operation === "SendMessageBatch" ? "SendMessage" : call.operation}`;
  return resourcesOf(call).map((resource) => ({ action, resource }));
}

function matches(patterns: string | string[], value: string) {
  return [patterns].flat().some((each) => new RegExp(`^${each.split("*").map(RegExp.escape).join(".*")}$`).test(value));
}

/** Our roles have only plain grants, so anything else is refused here, not guessed at. */
export function allows(statements: Statement[], { action, resource }: Permission) {
  if (statements.some(({ Effect, Condition }) => Effect !== "Allow" || Condition)) {
    throw new Error("Teach this check about Deny and Condition");
  }
  return statements.some(({ Action, Resource }) => matches(Action, action) && matches(Resource, resource));
}
