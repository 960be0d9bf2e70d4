import { messageOf } from "../../../shared/errors.ts";

/** One HTTP request to AWS, with header names in lower case. */
export interface Call {
  method: string;
  path: string;
  query: Record<string, unknown>;
  headers: Record<string, unknown>;
  body: Buffer;
  /** The socket that it came over, if any. */
  socket?: { destroyed: boolean };
}

export interface Reply {
  status: number;
  headers: Record<string, string>;
  body?: string | Uint8Array;
}

export type Service = (call: Call) => Reply | Promise<Reply>;

export function jsonReply(status: number, value: unknown, headers: Reply["headers"] = {}): Reply {
  return { status, headers: { "content-type": "application/x-amz-json-1.0", ...headers }, body: JSON.stringify(value) };
}

/** The action that a DynamoDB or SQS request names. */
export function actionOf({ headers }: Call): string {
  return String(headers["x-amz-target"]).split(".")[1] ?? "";
}

/** The three as one service, which never throws. */
export function combineServices({ dynamodb, s3, sqs }: Record<"dynamodb" | "s3" | "sqs", Service>): Service {
  return async (call) => {
    const target = call.headers["x-amz-target"];
    const service = target === undefined ? s3 : String(target).startsWith("DynamoDB") ? dynamodb : sqs;
    try {
      return await service(call);
    } catch (error) {
      return jsonReply(500, { __type: "InternalFailure", message: messageOf(error) });
    }
  };
}
