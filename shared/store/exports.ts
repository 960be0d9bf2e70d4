import {
  AbortMultipartUploadCommand,
  CompleteMultipartUploadCommand,
  CreateMultipartUploadCommand,
  GetObjectCommand,
  UploadPartCommand,
} from "@aws-sdk/client-s3";
import { z } from "zod";
import { expiresInDays, type Store } from "./store.ts";
import type { Key } from "./table.ts";

/** S3 takes no part under 5 MiB, except the last. */
const PART_BYTES = 8 * 2 ** 20;
const LINK_SECONDS = 900;
/** Well after the worker has removed the export itself. */
const ROW_KEPT_DAYS = 30;

export const Export = z.object({
  id: z.string(),
  state: z.enum(["pending", "ready", "failed"]),
  file_name: z.string(),
  bundles: z.int(),
  error: z.string().nullable(),
  /** What goes in the zip. */
  plan_key: z.string(),
  /** Epoch milliseconds. */
  started_at: z.number(),
});
export type Export = z.infer<typeof Export>;

function exportKey(id: string): Key {
  return { pk: `EXPORT#${id}`, sk: "-" };
}

function zipKey({ id }: Export): string {
  return `exports/${id}.zip`;
}

export async function findExport({ table }: Store, id: string): Promise<Export | null> {
  const item = await table.get(exportKey(id));
  return item && Export.parse(item);
}

export function saveExport({ table }: Store, row: Export): Promise<void> {
  return table.put({ ...exportKey(row.id), ...row, expires_at: expiresInDays(ROW_KEPT_DAYS) });
}

export async function removeExport({ table, bucket }: Store, row: Export): Promise<void> {
  await Promise.all([bucket.delete(zipKey(row)), bucket.delete(row.plan_key)]);
  await table.delete(exportKey(row.id));
}

async function* inParts(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Buffer> {
  let held: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of chunks) {
    held.push(chunk);
    size += chunk.length;
    if (size < PART_BYTES) continue;
    yield Buffer.concat(held);
    [held, size] = [[], 0];
  }
  if (size > 0) yield Buffer.concat(held);
}

/** Holds one part in memory at a time. */
export async function uploadZip({ bucket }: Store, row: Export, chunks: AsyncIterable<Uint8Array>): Promise<void> {
  const { client } = bucket;
  const object = { Bucket: bucket.name, Key: zipKey(row) };
  const headers = { ContentType: "application/zip", ContentDisposition: `attachment; filename="${row.file_name}"` };
  const { UploadId } = await client.send(
    new CreateMultipartUploadCommand({ ...object, ...headers, ChecksumAlgorithm: "CRC32" }),
  );
  const upload = { ...object, UploadId };
  try {
    const Parts = [];
    for await (const Body of inParts(chunks)) {
      const PartNumber: number = Parts.length + 1;
      const { ETag, ChecksumCRC32 } = await client.send(
        new UploadPartCommand({ ...upload, PartNumber, Body, ChecksumAlgorithm: "CRC32" }),
      );
      Parts.push({ PartNumber, ETag, ChecksumCRC32 });
    }
    await client.send(new CompleteMultipartUploadCommand({ ...upload, MultipartUpload: { Parts } }));
  } catch (error) {
    await client.send(new AbortMultipartUploadCommand(upload));
    throw error;
  }
}

/** Anyone who has the link may use it, for a short while. */
export async function linkToZip({ bucket }: Store, row: Export): Promise<string> {
  const { getSignedUrl } = await import("@aws-sdk/s3-request-presigner");
  const command = new GetObjectCommand({ Bucket: bucket.name, Key: zipKey(row) });
  return getSignedUrl(bucket.client, command, { expiresIn: LINK_SECONDS });
}
