import { handle, type LambdaEvent } from "@hono/aws-lambda";
import { Hono } from "hono";
import { compress } from "hono/compress";

/** Lambda's limit on a whole result, as JSON. Past it, the caller would get only the gateway's bare 500. */
const MAX_RESULT_BYTES = 6 * 2 ** 20;

const TOO_LARGE = {
  statusCode: 422,
  isBase64Encoded: false,
  headers: { "content-type": "application/json" },
  body: JSON.stringify({
    detail: "The reply is over Lambda's 6 MB; accept gzip (curl --compressed), ask for less, or get bundles as a zip",
  }),
};

/** Compresses replies, which lets large ones through. CloudFront compresses nothing that it does not cache. */
export function toLambdaHandler(api: Pick<Hono, "fetch">): (event: LambdaEvent) => Promise<object> {
  const answer = handle(new Hono().use(compress()).all("*", (c) => api.fetch(c.req.raw)));
  return async (event) => {
    const result = await answer(event);
    return Buffer.byteLength(JSON.stringify(result)) > MAX_RESULT_BYTES ? TOO_LARGE : result;
  };
}
