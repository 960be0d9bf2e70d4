import { sum } from "../../shared/numbers.ts";
import type { AwsCall } from "../aws/calls.ts";

/** US dollars, from the us-east-1 price list. */
const PRICES = {
  worker_seconds: 0.0000133334 * (256 / 1024),
  invocations: 0.2e-6,
  write_units: 0.625e-6,
  read_units: 0.125e-6,
  s3_writes: 5e-6,
  s3_reads: 0.4e-6,
  sqs_requests: 0.4e-6,
  secret_reads: 5e-6,
  // The three lines that Lambda logs for each invocation.
  log_bytes: 0.5e-9,
};
export type Usage = Record<keyof typeof PRICES, number>;

const LOG_BYTES_PER_INVOCATION = 400;

/** An attribute's value as DynamoDB sizes it, except that a number counts as its digits, which is a little more. */
function sizeOfValue(typed: object): number {
  const [[type, value]] = Object.entries(typed);
  if (type === "M") return 3 + sizeOf(value) + Object.keys(value).length;
  if (type === "L") return 3 + sum(value.map(sizeOfValue)) + value.length;
  const encoding = type === "B" || type === "BS" ? "base64" : "utf8";
  return sum([value].flat().map((member) => Buffer.byteLength(String(member), encoding)));
}

function sizeOf(item: object = {}): number {
  return sum(Object.entries(item).map(([name, value]) => name.length + sizeOfValue(value)));
}

const unitsOf = (bytes: number, unit: number) => Math.max(1, Math.ceil(bytes / unit));

/** A write is charged for the larger of the item before and after, even when its condition fails. */
function tableUnits(calls: AwsCall[]) {
  const sizes = new Map<string, number>();
  const units = { write_units: 0, read_units: 0 };
  function write({ pk, sk }, item?: object) {
    const key = `${pk.S} ${sk.S}`;
    units.write_units += unitsOf(Math.max(sizes.get(key) ?? 0, sizeOf(item)), 1024);
    if (item) sizes.set(key, sizeOf(item));
  }
  for (const { operation, body, reply } of calls) {
    const [input, output] = [body, reply].map((json) => JSON.parse(String(json)));
    if (/Get|Query/.test(operation))
      units.read_units += unitsOf(sum((output.Items ?? [output.Item]).map(sizeOf)), 4096);
    else if (operation !== "BatchWriteItem") write(input.Key ?? input.Item, input.Item ?? output.Attributes);
    else {
      for (const { PutRequest, DeleteRequest } of Object.values(input.RequestItems).flat()) {
        write(PutRequest?.Item ?? DeleteRequest.Key, PutRequest?.Item);
      }
    }
  }
  return units;
}

export function usageOf(calls: AwsCall[], invocationSeconds: number[]): Usage {
  const to = (name: string) => calls.filter(({ service }) => service === name);
  const s3Writes = to("s3").filter(({ operation }) => ["PUT", "POST"].includes(operation)).length;
  return {
    worker_seconds: sum(invocationSeconds),
    invocations: invocationSeconds.length,
    ...tableUnits(to("dynamodb")),
    s3_writes: s3Writes,
    s3_reads: to("s3").length - s3Writes,
    // The trigger receives and deletes once for each invocation.
    sqs_requests: to("sqs").length + 2 * invocationSeconds.length,
    // A busy worker reads the secret again each minute.
    secret_reads: sum(invocationSeconds) / 60,
    log_bytes: LOG_BYTES_PER_INVOCATION * invocationSeconds.length,
  };
}

export function priceOf(usage: Usage) {
  return sum(Object.entries(usage).map(([name, amount]) => amount * PRICES[name]));
}
