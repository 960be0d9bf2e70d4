import pMap from "p-map";
import type { Upload } from "../../shared/catalog/push.ts";
import { chunk } from "../../shared/collections.ts";
import type { CaseTexts } from "../../shared/config/catalog.ts";
import { sha256 } from "../../shared/hash.ts";
import { type Api, read } from "../client.ts";

/** Lambda takes 6 MB, counted after API Gateway has escaped the body a second time. */
const BATCH_BYTES = 2_500_000;
const BATCH_TEXTS = 500;
/** JSON may take six bytes for one character. */
const PART_CHARACTERS = 400_000;
const REQUESTS_AT_ONCE = 3;

/** Never between the halves of a surrogate pair, which UTF-8 could not store apart. */
export function splitText(text: string): { sha256: string; text: string }[] {
  const parts: string[] = [];
  for (let start = 0; start < text.length;) {
    const cut = start + PART_CHARACTERS;
    const end = (text.codePointAt(cut - 1) ?? 0) > 0xffff ? cut - 1 : cut;
    parts.push(text.slice(start, end));
    start = end;
  }
  return parts.map((part) => ({ sha256: sha256(part), text: part }));
}

function* inBatches(uploads: Upload[]): Generator<Upload[]> {
  let [batch, bytes]: [Upload[], number] = [[], 0];
  for (const upload of uploads) {
    const size = Buffer.byteLength(JSON.stringify(upload));
    if (batch.length === BATCH_TEXTS || (batch.length > 0 && bytes + size > BATCH_BYTES)) {
      yield batch;
      [batch, bytes] = [[], 0];
    }
    batch.push(upload);
    bytes += size;
  }
  if (batch.length > 0) yield batch;
}

export async function sendUploads(api: Api, uploads: Upload[]): Promise<void> {
  const send = (texts: Upload[]): Promise<unknown> => read(api.config.texts.$post({ json: { texts } }));
  await pMap(inBatches(uploads), send, { concurrency: REQUESTS_AT_ONCE });
}

/** Uploads the texts that the server lacks, and returns how many those were. */
export async function uploadMissing(api: Api, texts: CaseTexts): Promise<number> {
  const ask = async (hashes: string[]): Promise<string[]> =>
    (await read(api.config["missing-texts"].$post({ json: { hashes } }))).missing;
  const answers = await pMap(chunk([...texts.keys()], BATCH_TEXTS), ask, { concurrency: REQUESTS_AT_ONCE });
  const missing = answers.flat().map((hash) => ({ sha256: hash, text: texts.get(hash) ?? "" }));
  await sendUploads(
    api,
    missing.filter(({ text }) => text.length <= PART_CHARACTERS),
  );
  for (const long of missing.filter(({ text }) => text.length > PART_CHARACTERS)) {
    const parts = splitText(long.text);
    await sendUploads(api, parts);
    await sendUploads(api, [{ sha256: long.sha256, parts: parts.map((part) => part.sha256) }]);
  }
  return missing.length;
}
