const KEEP_FOR_MS = 60_000;

/** Saves a reply from `api` as a file, under the server's name for it unless given one. A link would carry no session. */
export async function download(
  pending: Promise<{ blob(): Promise<Blob>; headers?: Headers }>,
  filename?: string,
): Promise<void> {
  const reply = await pending;
  const named = reply.headers?.get("Content-Disposition")?.match(/filename="([^"]+)"/)?.[1];
  const href = URL.createObjectURL(await reply.blob());
  Object.assign(document.createElement("a"), { href, download: filename ?? named ?? "" }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_FOR_MS);
}
