import type { Readable } from "node:stream";
import { GetObjectCommand } from "@aws-sdk/client-s3";
import type { Store } from "./store.ts";

/** A file that `cdk deploy` uploaded, which is in CDK's bucket and not in ours. */
export async function openDeployAsset({ bucket }: Store, place: { Bucket: string; Key: string }): Promise<Readable> {
  const { Body } = await bucket.client.send(new GetObjectCommand(place));
  return Body as Readable;
}
