import { Identity } from "../../extraction/extractor.ts";
import { normalise } from "../../extraction/normalisers.ts";
import { FIRM, type Finding, LOOSE, matchPhrasings, type Phrasing, readAtEach, spanOf } from "./finding.ts";
import { anyOf, isSpeculative, pattern, QUOTED, sentenceAfter, sentenceBefore, unquote, wordSet } from "./text.ts";

const DOT = String.raw`(?:\.|\[\.\]|\(\.\)|\[dot\])`;
const PATH = String.raw`[^\s"'\x60<>|“”‘’]{0,500}`;
const URL = String.raw`(?:h(?:tt|xx)ps?|ftp|wss?)(?::|\[:\])//[\w[]${PATH}`;
const IP = String.raw`(?:\d{1,3}${DOT}){3}\d{1,3}(?!\w|\.\d)`;
const DOMAIN = String.raw`(?:[a-z\d][a-z\d-]{0,62}${DOT}){1,6}[a-z]{2,20}(?![\w-])`;
const ADDRESS = pattern(
  String.raw`(?<![\w.@\\\]-])(?:(?<url>${URL})|(?<ip>${IP})|(?<domain>${DOMAIN})(?<path>/\w${PATH})?)`,
);
const SAME_ADDRESS = Identity.parse({ forms: ["value"], normalise: ["defanged"] });
const DEFANGED = /\[[.:]\]|\(\.\)|\[dot\]|^hxxp/i;

/** Without defanging, only these endings tell a domain from a file or field name. */
const COMMON_ENDINGS = wordSet(`
  app biz cc click cloud club cn co com de dev eu example icu info invalid io ir live me net online org pw ru shop
  site space store su tech test tk top uk us xyz`);
const HOUSEHOLD_HOST = pattern(
  String.raw`(?:^|\.)${anyOf("microsoft windows google github mitre virustotal twitter linkedin wikipedia w3 apple nist cisa asp")}\.[a-z]+$`,
  "i",
);
const LOCAL_ADDRESS = /^(?:0|10|127|255|192\.168|169\.254|172\.(?:1[6-9]|2\d|3[01]))\./;
const HOSTILE_CONTEXT =
  /\b(?:c2|c&c|command.and.control|beacon|exfiltrat|download|payload|attacker|malicious|phishing)/i;

const PHRASINGS: (Phrasing & { type: string })[] = [
  {
    type: "user_agent",
    pattern: pattern(
      String.raw`\bUser[- ]?Agent(?: string| header)?:? {1,3}(${QUOTED}|[\w-]{1,40}/\d[\w.]{0,20}(?: \([^)\n]{1,120}\)| \w{1,30}/[\d.]{0,20}\d){0,8})`,
    ),
    reason: "It is labelled as a user agent.",
    confidence: FIRM,
  },
  {
    type: "uri_path",
    pattern: pattern(String.raw`\b(?:GET|POST|PUT)(?: requests?)?(?: to| for)? \x60?(/\w${PATH})`, "g"),
    reason: "An HTTP request asks for this path.",
    confidence: LOOSE,
  },
  {
    type: "uri_path",
    pattern: pattern(String.raw`\b(?:URI|URL)(?: path)?[: |]{1,4}["\x60]?(/\w${PATH})`),
    reason: "It is labelled as a request path.",
    confidence: FIRM,
  },
];

export function* findNetworkIndicators(article: string): Generator<Finding> {
  yield* readAtEach(article, ADDRESS, (match) => readAddress(article, match));
  for (const [match, { type, reason, confidence }] of matchPhrasings(article, PHRASINGS)) {
    const written = unquote(match[1] ?? "");
    const value = type === "uri_path" ? trimPunctuation(written) : written;
    yield { ...spanOf(match), identity: value, fields: { value, indicator_type: type }, reason, confidence };
  }
}

function readAddress(article: string, match: RegExpExecArray): Finding | undefined {
  const { url, ip, path } = match.groups ?? {};
  const value = trimPunctuation(match[0]);
  const plain = normalise(SAME_ADDRESS, value);
  const host = /^(?:\w+:\/\/)?([^/:?]*)/.exec(plain)?.[1] ?? "";
  const defanged = DEFANGED.test(value);
  if (ip && host.split(".").some((octet) => Number(octet) > 255)) return undefined;
  if (!defanged && (LOCAL_ADDRESS.test(host) || HOUSEHOLD_HOST.test(host))) return undefined;
  if (!defanged && !url && !ip && !COMMON_ENDINGS.has(host.slice(host.lastIndexOf(".") + 1))) return undefined;
  const { start, end } = spanOf(match);
  const hostile = defanged || isCalledHostile(article, start, end);
  return {
    start,
    end,
    identity: plain,
    fields: { value, indicator_type: url || path ? "url" : ip ? "ip" : "domain" },
    reason: hostile ? "The report defangs it or ties it to the attack." : "A public address that the report mentions.",
    confidence: hostile && !LOCAL_ADDRESS.test(host) ? FIRM : LOOSE,
  };
}

function isCalledHostile(article: string, start: number, end: number): boolean {
  const sentence = `${sentenceBefore(article, start)} ${sentenceAfter(article, end)}`;
  return HOSTILE_CONTEXT.test(sentence) && !isSpeculative(article, start);
}

function trimPunctuation(text: string): string {
  return text.replace(/[.,;:!?)]{1,4}$/, "");
}
