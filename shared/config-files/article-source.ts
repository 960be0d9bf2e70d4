import { basename, extname } from "node:path";
import { MIMEType } from "node:util";
import { withUnixLines } from "../config/line-endings.ts";
import { BadInputError, messageOf } from "../errors.ts";
import { readSource } from "./disk.ts";
import { faultAt, MEGABYTE, type SourceFile } from "./source.ts";

const MAX_ARTICLE_BYTES = 8 * MEGABYTE;
const FETCH_SECONDS = 30;
const SAVE_IT = "save the article to a file and add that, with --url";

interface FetchedArticle {
  url: string;
  title: string;
  content: string;
}

async function readBody(url: string, response: Response): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of response.body ?? []) {
    size += chunk.length;
    if (size > MAX_ARTICLE_BYTES) throw faultAt(url, `larger than ${MAX_ARTICLE_BYTES / MEGABYTE} MB; ${SAVE_IT}`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

async function download(url: string): Promise<SourceFile & { isHtml: boolean }> {
  const { username, password } = URL.parse(url) ?? {};
  if (username || password) throw new BadInputError(`the URL holds a password, which would be stored; ${SAVE_IT}`);
  try {
    const headers = { accept: "text/html, text/*;q=0.8", "user-agent": "plumbline" };
    const response = await fetch(url, { headers, signal: AbortSignal.timeout(FETCH_SECONDS * 1000) });
    const type = new MIMEType(response.headers.get("content-type") ?? "text/html");
    const isHtml = type.subtype.includes("html");
    if (!response.ok || !(isHtml || type.type === "text")) {
      await response.body?.cancel();
      throw faultAt(url, `answered ${response.ok ? type.essence : response.status}, not an article; ${SAVE_IT}`);
    }
    const decoder = new TextDecoder(type.params.get("charset") ?? "utf-8", { fatal: true });
    return { path: url, text: decoder.decode(await readBody(url, response)), isHtml };
  } catch (error) {
    if (error instanceof BadInputError) throw error;
    throw faultAt(url, `cannot be fetched (${messageOf((error as Error).cause ?? error)}); check it, or ${SAVE_IT}`);
  }
}

function parseTextArticle({ path, text }: SourceFile): Omit<FetchedArticle, "url"> {
  const content = text.trim();
  if (content === "") throw faultAt(path, "is empty; put the article's text in it");
  const heading = /^(?:# |title: )(.+)$/m.exec(content.slice(0, 500))?.[1];
  return { title: heading?.trim().replace(/^"(.*)"$/, "$1") ?? basename(path, extname(path)), content };
}

/** Reads an article from a text, Markdown or HTML file, or from a URL. A file's URL is `file:` and its name. */
export async function readArticle(source: string): Promise<FetchedArticle> {
  const isUrl = /^https?:\/\//i.test(source);
  const { text, isHtml } = isUrl
    ? await download(source)
    : { ...readSource(source, MAX_ARTICLE_BYTES), isHtml: /\.x?html?$/i.test(source) };
  if (text.includes("\0") || text.startsWith("%PDF-")) throw faultAt(source, "is not text; save it as UTF-8 text");
  const parse = isHtml ? (await import("./html-article.ts")).parseHtmlArticle : parseTextArticle;
  const article = parse({ path: source, text: withUnixLines(text) });
  return { url: isUrl ? source : `file:${basename(source)}`, ...article };
}
