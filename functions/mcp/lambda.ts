import { defaultIsContentTypeBinary, handle } from "@hono/aws-lambda";
import type { Hono } from "hono";

/** Older revisions are answered with an event stream, which the adapter would take for binary and encode. */
export function toLambdaHandler(app: Hono): ReturnType<typeof handle> {
  return handle(app, {
    isContentTypeBinary: (type) => !type.startsWith("text/event-stream") && defaultIsContentTypeBinary(type),
  });
}
