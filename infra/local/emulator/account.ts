export const REGION = "us-east-1";
const ACCOUNT_ID = "000000000000";

export function queueUrlOf(endpoint: string, name: string): string {
  return `${endpoint}/${ACCOUNT_ID}/${name}`;
}

export function queueArnOf(name: string): string {
  return `arn:aws:sqs:${REGION}:${ACCOUNT_ID}:${name}`;
}
