import { z } from "zod";
import { BadInputError } from "../../shared/errors.ts";
import type { JsonObject } from "../../shared/extraction/json.ts";
import { cut, type Part, sizeOf } from "./cut.ts";

/** Clients cap a reply at 25,000 tokens. Dense text has two bytes a token, and other scripts are no worse. */
const REPLY_BYTES = 44_000;
/** Kept free for a page's number, cursor and advice. */
const CONTENT_BYTES = REPLY_BYTES - 400;
/** Less than this is not worth starting another part in. */
const LEAST_ROOM = 2000;

const READ_ON = "For the rest, repeat this call with the same arguments and `cursor` set to next_cursor.";

const Place = z.object({
  path: z.array(z.union([z.string(), z.int()])).describe("Keys and indexes, from the top of the whole reply."),
  offset: z.int().describe("How many of its characters, items or keys come before this place."),
});

/** What a reply gains when it takes more than one page. */
export const Paging = z.object({
  page: z.object({
    number: z.int(),
    of: z.int(),
    next_cursor: z.string().nullable(),
    advice: z.string(),
    cut: z.array(Place).describe("The fields that stop short on this page, and go on in a later one."),
  }),
  parts: z
    .array(Place.extend({ value: z.unknown() }))
    .describe("After page 1: each is added to the field at its path."),
});

type Page = { content: JsonObject; cut: z.infer<typeof Place>[] };
type Filled = { content: JsonObject; rest: Part[]; waiting: Part[] };

function firstPage(reply: JsonObject, bytes: number): Filled {
  const { head, rest } = cut({ path: [], offset: 0, value: reply }, { bytes });
  return { content: head as JsonObject, rest, waiting: [] };
}

function laterPage(waiting: Part[], bytes: number): Filled {
  const parts: Part[] = [];
  let rest: Part[] = [];
  let left = bytes;
  for (const part of waiting) {
    const isWholePage = parts.length === 0;
    const room = left - sizeOf({ ...part, value: null }, left);
    if (!isWholePage && (rest.length > 0 || room < LEAST_ROOM)) break;
    const start = cut(part, { bytes: room, isWholePage });
    parts.push({ ...part, value: start.head });
    rest = start.rest;
    left = room - sizeOf(start.head, room);
  }
  return { content: { parts }, rest, waiting: waiting.slice(parts.length) };
}

/** The list of cuts takes room too, and how much is known only after cutting. */
function fitPage(fill: (bytes: number) => Filled): { page: Page; waiting: Part[] } {
  for (let bytes = CONTENT_BYTES - 500; bytes > LEAST_ROOM; bytes = Math.floor(bytes * 0.9)) {
    const { content, rest, waiting } = fill(bytes);
    const page = { content, cut: rest.map(({ path, offset }) => ({ path, offset })) };
    if (sizeOf(page, CONTENT_BYTES) <= CONTENT_BYTES) return { page, waiting: [...rest, ...waiting] };
  }
  throw new BadInputError("This reply has a field name too long for a page; fetch it through the HTTP API");
}

export function fitsOnePage(reply: JsonObject): boolean {
  return sizeOf(reply, REPLY_BYTES) <= REPLY_BYTES;
}

/** Page 1 has the reply's own shape, with long text and lists cut short. The later ones hold the rest, as parts. */
export function toPages(reply: JsonObject, cursorOf: (number: number) => string): JsonObject[] {
  const first = fitPage((bytes) => firstPage(reply, bytes));
  const pages = [first.page];
  for (let { waiting } = first; waiting.length > 0;) {
    const next = fitPage((bytes) => laterPage(waiting, bytes));
    pages.push(next.page);
    waiting = next.waiting;
  }
  return pages.map(({ content, cut }, index) => {
    const number = index + 1;
    const [next_cursor, advice] =
      number === pages.length ? [null, "This is the last page."] : [cursorOf(number + 1), READ_ON];
    return { page: { number, of: pages.length, next_cursor, advice, cut }, ...content };
  });
}
