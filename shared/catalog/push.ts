import { z } from "zod";
import { Publication } from "../config/catalog.ts";
import { BadInputError, ConflictError, parseInput } from "../errors.ts";
import { sha256 } from "../hash.ts";
import type { Store } from "../store/store.ts";
import { findMissingTexts, getTexts, putTexts } from "../store/texts.ts";
import { type Published, publishCatalog } from "./publish.ts";

const Hash = z.hash("sha256");
/** As many as one request can look up or store well inside API Gateway's time. */
const MAX_HASHES = 2000;

export const Hashes = z.array(Hash).max(MAX_HASHES);

export const Upload = z.union([
  z.strictObject({ sha256: Hash, text: z.string() }),
  z.strictObject({ sha256: Hash, parts: Hashes.describe("Uploaded texts, to join into one too long for a request.") }),
]);
export type Upload = z.infer<typeof Upload>;

export const Uploads = z.array(Upload).max(MAX_HASHES);

async function joinParts(store: Store, parts: string[]): Promise<string> {
  const [missing] = await findMissingTexts(store, parts);
  if (missing) throw new ConflictError(`The text ${missing} has not been uploaded; nothing changed, so push again`);
  const texts = await getTexts(store, parts);
  return parts.map((hash) => texts.get(hash)).join("");
}

/** Nothing reads an upload until a push names it. */
export async function uploadTexts(store: Store, uploads: Upload[]): Promise<void> {
  const texts = new Map<string, string>();
  for (const upload of uploads) {
    const text = "text" in upload ? upload.text : await joinParts(store, upload.parts);
    if (sha256(text) !== upload.sha256) {
      throw new BadInputError(`The text sent as ${upload.sha256} has another hash; nothing was stored, so push again`);
    }
    texts.set(upload.sha256, text);
  }
  await putTexts(store, texts);
}

function parsePublication(json: string): Publication {
  try {
    return parseInput(Publication, JSON.parse(json), "The pushed config");
  } catch (error) {
    if (error instanceof SyntaxError) throw new BadInputError("parts: together they are not JSON; push again");
    throw error;
  }
}

/** The publication comes as uploaded parts of its JSON, since thousands of cases' labels outgrow one request. */
export async function pushConfig(store: Store, parts: string[], caller: string): Promise<Published> {
  return publishCatalog(store, parsePublication(await joinParts(store, parts)), { caller });
}
