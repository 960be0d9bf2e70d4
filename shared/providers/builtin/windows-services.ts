import { FIRM, type Finding, LOOSE, matchPhrasings, type Phrasing, spanOf } from "./finding.ts";
import {
  anyOf,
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

const NAME = String.raw`(?<name>${QUOTED}|\w(?:[\w$.-]{0,60}[\w$])?)`;
const SC_VERB = anyOf("create config delete stop start failure");
const NEXT_SERVICE = /\b(?:sc(?:\.exe)? |New-Service|Service ?Name"?:)|\n\s*\n/i;

const PHRASINGS: (Phrasing & { source: string })[] = [
  {
    source: "command",
    pattern: pattern(
      String.raw`\b(?:sc(?:\.exe)? (?:\\\\\S{1,60} )?${SC_VERB}|net1?(?:\.exe)? (?:stop|start)|(?:New|Set|Stop|Start|Remove)-Service(?: -Name)?) ${NAME}`,
    ),
    reason: "A service control command names it.",
    confidence: FIRM,
  },
  {
    source: "event_log",
    pattern: pattern(String.raw`\bService ?Name"?[:=][ \t]{0,20}${NAME}`),
    reason: "A service record names it.",
    confidence: FIRM,
  },
  {
    source: "narrative",
    pattern: pattern(String.raw`\bservice,? (?:named|called|with the name|name(?: of| was| is)?(?= ["“\x60])) ${NAME}`),
    reason: "The report gives the service's name.",
    confidence: FIRM,
  },
  {
    source: "registry",
    pattern: pattern(String.raw`ControlSet\d{0,3}\\{1,2}Services\\{1,2}(?<name>\w(?:[\w.-]{0,60}\w)?)`),
    reason: "A key under Services has its name.",
    confidence: LOOSE,
  },
  {
    source: "narrative",
    pattern: pattern(
      String.raw`\b(?:[Tt]he|an?) (?<name>${QUOTED}|[A-Z][a-z]{0,20}[A-Z]\w{1,40}) service\b|\bservice (?<after>${QUOTED})`,
      "g",
    ),
    reason: "A name stands next to the word service.",
    confidence: LOOSE,
  },
];

const BINARY_SWITCH = switchPattern("(?:binPath=|-BinaryPathName)");
const BINARY_FIELD =
  /(?:Service ?File ?Name|ImagePath)"?[:=]\s{0,20}("[^"\n]{1,200}"|[^\n]{1,200}?\.(?:exe|sys|dll)|\S{1,200})/i;
const DISPLAY_NAME = switchPattern("(?:DisplayName=|-DisplayName)");
const START_TYPE = switchPattern("(?:start=|-StartupType|Start ?Type:)");

export function* findWindowsServices(article: string): Generator<Finding> {
  for (const [match, { source, reason, confidence }] of matchPhrasings(article, PHRASINGS)) {
    const name = unquote(match.groups?.name ?? match.groups?.after ?? "").replace(/[.,]$/, "");
    if (isProseWord(name)) continue;
    const { start, end } = spanOf(match);
    const details = upTo(
      source === "event_log" ? article.slice(end, end + 400) : restOfLine(article, end, 400),
      NEXT_SERVICE,
    );
    yield {
      start,
      end,
      identity: name.toLowerCase(),
      fields: {
        value: name,
        service_name: name,
        display_name: firstCapture(details, DISPLAY_NAME),
        binary_path: firstCapture(details, BINARY_SWITCH) ?? firstCapture(details, BINARY_FIELD),
        start_type: firstCapture(details, START_TYPE),
        creation_command: null,
        operation_type: operationIn(source === "command" ? match[0] : sentenceBefore(article, start)),
        source_type: source,
        context: null,
      },
      reason,
      confidence: isSpeculative(article, start) ? LOOSE : confidence,
    };
  }
}
