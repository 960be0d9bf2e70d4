import { FIRM, type Finding, LOOSE, readAtEach } from "./finding.ts";
import { queryLength } from "./query-end.ts";
import { anyOf, isSpeculative, pattern, textBefore, upTo } from "./text.ts";

const LONGEST_QUERY = 8000;

const KQL_OPERATOR = anyOf("where project extend summarize join search take distinct parse");
const KQL_TABLE = String.raw`[A-Z]\w{2,40}(?:Events?|Logs|Info|Evidence|Activity|Log|Alert)|Syslog|_Im_\w{1,30}|im[A-Z]\w{1,30}`;

/** How each platform's queries begin. A schema marker is firm; bare syntax is loose. */
const PLATFORMS = [
  { type: "kql", confidence: FIRM, opening: String.raw`let \w{1,40} ?= ?(?:dynamic|ago|datetime|\d|"|[A-Z])` },
  { type: "kql", confidence: FIRM, opening: String.raw`(?:${KQL_TABLE})\s{0,20}\| ?${KQL_OPERATOR}\b` },
  { type: "splunk", confidence: FIRM, opening: String.raw`(?:index|sourcetype) ?= ?["\w*]|\| ?tstats\b` },
  { type: "falcon", confidence: FIRM, opening: "#?event_(?:simpleName|platform) ?=" },
  { type: "logscale", confidence: FIRM, opening: String.raw`#(?:repo|Vendor|type|event\.\w{1,20}) ?=` },
  { type: "xql", confidence: FIRM, opening: String.raw`(?:dataset|preset) ?= ?\w{1,40}\s{0,20}\|` },
  {
    type: "elastic",
    confidence: FIRM,
    opening: String.raw`sequence (?:by \w{1,30}\.|with maxspan)|(?:process|file|network|registry|any) where \(?\w{1,30}\.\w`,
  },
  { type: "sentinelone_dv", confidence: FIRM, opening: '(?:EventType|ObjectType) (?:=|In) ["(]' },
  {
    type: "sentinelone_pq",
    confidence: FIRM,
    opening: String.raw`(?:event\.type|(?:src|tgt)\.process\.[\w.]{1,40}) (?:={1,2}|in|contains)\W`,
  },
  { type: "carbon_black", confidence: LOOSE, opening: String.raw`(?:process|parent|childproc)_(?:name|cmdline):\S` },
  { type: "elastic", confidence: LOOSE, opening: String.raw`(?:process|event|winlog)\.[\w.]{1,40} ?: ?["(\w]` },
  { type: "unknown", confidence: LOOSE, opening: String.raw`[A-Za-z]\w{2,40}\s{0,20}\| ?where\b` },
  { type: "other", confidence: LOOSE, opening: String.raw`SELECT [^\n]{1,200}?\sFROM \w` },
];
const ANY_OPENING = pattern(
  String.raw`(?<![\w.#])(?:${PLATFORMS.map(({ opening }) => `(${opening})`).join("|")})`,
  "g",
);

const SIGMA_TITLE = /\btitle: /g;
const SIGMA_CLOSING_FIELD =
  /\bcondition: (?:(?:not|(?:1|all) of) )?[\w*(]+\)?(?: (?:and|or)(?: not)?(?: (?:1|all) of)? [\w*()]+)*|\blevel: \w+|- attack\.[\w.-]+/g;
const WIDEST_GAP_BETWEEN_FIELDS = 300;
/** A line that cannot be part of a YAML mapping. */
const AFTER_YAML = /\n(?![ \t\r\n-]|[a-z_]{1,30}:)/;

export function* findHuntQueries(article: string): Generator<Finding> {
  yield* readAtEach(article, SIGMA_TITLE, (match) => readSigmaRule(article, match.index));
  yield* readAtEach(article, ANY_OPENING, (match) => readQuery(article, match));
}

function readQuery(article: string, match: RegExpExecArray): Finding | undefined {
  const platform = PLATFORMS.find((_, position) => match[position + 1] !== undefined);
  if (!platform) return undefined;
  const window = article.slice(match.index, match.index + LONGEST_QUERY);
  const query = window.slice(0, Math.max(match[0].length, queryLength(window)));
  const hasSeveralClauses = /\||\s(?:and|or)\s|=[^=]+=|\(\w+ ?=/i.test(query);
  const firm = hasSeveralClauses && !/\.\.\.|…/.test(query) && !isSpeculative(article, match.index);
  const start = withComment(article, match.index);
  return queryFinding(
    start,
    article.slice(start, match.index) + query,
    platform.type,
    firm ? platform.confidence : LOOSE,
  );
}

function readSigmaRule(article: string, start: number): Finding | undefined {
  const window = article.slice(start, start + LONGEST_QUERY);
  const block = upTo(upTo(window, /\stitle ?: /), AFTER_YAML).trimEnd();
  if (!block.includes("detection:")) return undefined;
  const rule = block.includes("\n") ? block : block.slice(0, flattenedRuleLength(block));
  const complete = rule.includes("logsource:") && rule.includes("condition:");
  return queryFinding(start, rule, "sigma", complete ? FIRM : LOOSE);
}

/** With no line breaks to go by, a rule ends at the last of the closing fields that follow its detection closely. */
function flattenedRuleLength(block: string): number {
  const detection = block.indexOf("detection:");
  let end = 0;
  for (const field of block.matchAll(SIGMA_CLOSING_FIELD)) {
    if (field.index < detection) continue;
    if (end > 0 && field.index - end > WIDEST_GAP_BETWEEN_FIELDS) break;
    end = field.index + field[0].length;
  }
  return end || block.length;
}

/** A query's opening comment is part of it. */
function withComment(article: string, start: number): number {
  const comment = /(?<!\S)\/\/[^\n|"]*\n?$/.exec(textBefore(article, start, 100));
  return start - (comment?.[0].length ?? 0);
}

function queryFinding(start: number, query: string, type: string, confidence: number): Finding {
  return {
    start,
    end: start + query.length,
    identity: query.replace(/\s+/g, " "),
    fields: { query, value: query, type, context: null },
    reason: confidence === FIRM ? `Has the schema markers of ${type}.` : "Has the syntax of a query.",
    confidence,
  };
}
