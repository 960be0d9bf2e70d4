import { FIRM, type Finding, LOOSE, matchPhrasings, type Phrasing, spanOf } from "./finding.ts";
import { anyOf, isSpeculative, pattern } from "./text.ts";

const IMAGE = String.raw`(?<![\w.-])\w[\w.-]{0,60}\.exe\b`;
const PARENT = `(?<parent>${IMAGE})`;
const CHILD = `(?<child>${IMAGE})`;
const SPAWNS = anyOf("spawn(?:s|ed|ing)? launch(?:es|ed|ing)? start(?:s|ed) execut(?:es|ed|ing) invok(?:es|ed) ran");
const VAGUE = anyOf("creat(?:es|ed) run(?:s|ning)? execute call(?:s|ed) open(?:s|ed) trigger(?:s|ed) drop(?:s|ped)");
const PARENT_FIELD = String.raw`\b(?:Parent ?(?:Image|Process(?: ?Name)?)?|Creator Process Name|InitiatingProcessFileName)"?[:=]`;
const CHILD_FIELD = String.raw`(?<!Parent |Creator )\b(?:Image|Child(?: Process)?|(?:New )?Process(?: ?Name)?)"?[:=]`;
const FIELD_PATH = String.raw`[ \t"]{0,20}(?:[A-Z]:\\[^\n:"]{0,120}?)?`;

/** Up to `length` characters of one sentence that name no executable. */
function gap(length: number): string {
  return String.raw`(?:(?!\.exe|[.!?;]\s)[^\n]){0,${length}}?`;
}

/** Up to `length` characters of one log record. */
function record(length: number): string {
  return String.raw`(?:(?!\n\n|${PARENT_FIELD}|${CHILD_FIELD})[^]){0,${length}}?`;
}

// The second process is matched by lookahead, so that it can also begin the next hop of a chain.
const PHRASINGS: Phrasing[] = [
  {
    pattern: pattern(
      String.raw`${PARENT}(?=\x60?(?: \([^)\n]{1,30}\))?\s{0,3}(?<verb>→|-{1,2}>|=>|>|➔|⟶)\s{0,3}\x60?(?:[A-Z]:\\\S{0,120}?)?${CHILD})`,
    ),
    reason: "An arrow leads from one executable to the next.",
    confidence: FIRM,
  },
  {
    pattern: pattern(
      String.raw`${PARENT}(?=${gap(40)}\b(?<verb>${SPAWNS})\b(?! (?:by|from|via|under))${gap(50)}${CHILD})`,
    ),
    reason: "One sentence says that the parent started the child.",
    confidence: FIRM,
  },
  {
    pattern: pattern(
      String.raw`${CHILD}(?=${gap(40)}\b(?<verb>${SPAWNS} (?:by|from|under)|child(?: process)? of)\b${gap(40)}${PARENT})`,
    ),
    reason: "One sentence says that the child was started by the parent.",
    confidence: FIRM,
  },
  {
    pattern: pattern(`(?:${CHILD_FIELD}${FIELD_PATH}${CHILD}${record(900)}${PARENT_FIELD}${FIELD_PATH}${PARENT})`),
    reason: "A process record names its image and its parent.",
    confidence: FIRM,
  },
  {
    pattern: pattern(`${PARENT_FIELD}${FIELD_PATH}${PARENT}${record(200)}${CHILD_FIELD}${FIELD_PATH}${CHILD}`),
    reason: "A parent field comes shortly before an image field.",
    confidence: LOOSE,
  },
  {
    pattern: pattern(
      String.raw`${PARENT}(?=${gap(100)}\b(?<verb>${SPAWNS}|${VAGUE})\b(?! (?:by|from|via|under))${gap(100)}${CHILD})`,
    ),
    reason: "A verb that may mean process creation stands between two executables.",
    confidence: LOOSE,
  },
];

export function* findProcessLineage(article: string): Generator<Finding> {
  for (const [match, { reason, confidence }] of matchPhrasings(article, PHRASINGS)) {
    const { parent = "", child = "", verb = null } = match.groups ?? {};
    if (parent.toLowerCase() === child.toLowerCase() || parent.toLowerCase() === "cmd.exe") continue;
    const value = `${parent} -> ${child}`;
    yield {
      ...spanOf(match),
      identity: value.toLowerCase(),
      fields: { value, parent, child, creation_verb: verb, context: null },
      reason,
      confidence: isSpeculative(article, match.index) ? LOOSE : confidence,
    };
  }
}
