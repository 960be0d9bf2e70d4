import { FIRM, type Finding, LOOSE, matchPhrasings, type Phrasing, spanOf } from "./finding.ts";
import {
  firstCapture,
  isProseWord,
  isSpeculative,
  operationIn,
  pattern,
  QUOTED,
  restOfLine,
  sentenceBefore,
  switchPattern,
  unquote,
  upTo,
} from "./text.ts";

const BARE_PATH = String.raw`[\w\\{](?:[\w\\{}.-]{0,200}[\w}])?`;
const NAME = String.raw`\\?(?<name>${QUOTED})|(?<bare>${BARE_PATH})`;

const PHRASINGS: Phrasing[] = [
  {
    pattern: pattern(String.raw`(?<=\s)(?:/tn|-TaskName)[ :]{1,3}(?:${NAME})`),
    reason: "A task command names it.",
    confidence: FIRM,
  },
  {
    pattern: pattern(
      String.raw`(?:\bTask ?Name"?[:=][ \t]{0,20}|<URI>)(?:(?<spaced>\\[^\n<:"]{1,120}(?=[\r\n<]))|${NAME})`,
    ),
    reason: "A task record names it.",
    confidence: FIRM,
  },
  {
    pattern: pattern(String.raw`\btask,? (?:named|called|with the name) (?:${NAME})`),
    reason: "The report gives the task's name.",
    confidence: FIRM,
  },
  {
    pattern: pattern(String.raw`(?<store>(?:[A-Z]:\\Windows|%\w{1,20}%)\\System32\\Tasks(?<bare>\\${BARE_PATH}))`),
    reason: "A file in the task store has its name.",
    confidence: FIRM,
  },
  {
    pattern: pattern(
      String.raw`\b[Tt]asks?(?: name)?[,:]? \(?(?:(?<name>${QUOTED})|(?<bare>\\${BARE_PATH}|[A-Z][a-z]{1,20}[A-Z]\w{1,40}))`,
      "g",
    ),
    reason: "A name follows the word task.",
    confidence: LOOSE,
  },
  {
    pattern: pattern(String.raw`\b(?:the|an?) (?<name>${QUOTED}) (?:scheduled )?task\b`),
    reason: "A name comes before the word task.",
    confidence: LOOSE,
  },
];

const TRIGGER = switchPattern(String.raw`/sc\b`);
const PRINCIPAL = switchPattern(String.raw`(?:/ru|-User)\b`);

export function* findScheduledTasks(article: string): Generator<Finding> {
  for (const [match, { reason, confidence }] of matchPhrasings(article, PHRASINGS)) {
    const { name: quoted, bare, spaced, store = null } = match.groups ?? {};
    const written = unquote(quoted ?? bare ?? spaced ?? "").replace(/[.,\s]$/, "");
    const name = written.slice(written.lastIndexOf("\\") + 1);
    if (!name || isProseWord(name)) continue;
    const { start, end } = spanOf(match);
    const before =
      sentenceBefore(article, start)
        .split(/schtasks/i)
        .at(-1) ?? "";
    const statement = `${before} ${upTo(restOfLine(article, end, 300), /schtasks|\.\s/i)}`;
    yield {
      start,
      end,
      identity: name.toLowerCase(),
      fields: {
        task_name: name,
        task_path: written === name ? null : written,
        trigger: firstCapture(statement, TRIGGER),
        principal: firstCapture(statement, PRINCIPAL),
        store_path: store,
        operation_type: operationIn(before),
      },
      reason,
      confidence: isSpeculative(article, start) ? LOOSE : confidence,
    };
  }
}
