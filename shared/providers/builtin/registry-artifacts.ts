import { Identity } from "../../extraction/extractor.ts";
import { normalise } from "../../extraction/normalisers.ts";
import { FIRM, type Finding, LOOSE, readAtEach } from "./finding.ts";
import { firstCapture, isSpeculative, operationIn, restOfLine, sentenceBefore, switchPattern, upTo } from "./text.ts";

const HIVE = /\b(?:HKLM|HKCU|HKCR|HKCC|HKU|HKEY_[A-Z_]{5,20}):?\\/gi;
const LONGEST_KEY = 400;
/** A key's name may hold spaces, so a few capitalised words count as one name when a backslash follows them. */
const UNQUOTED_KEY =
  /^(?:[^\s"'`“”‘’,;|<>()]|(?<!\\)(?: (?!HK)[A-Z][\w-]{0,30}){1,3}\\| (?:Settings|Defender|Server|Protection|Options|Components)\b)+/;
const QUOTED_KEY = /^[^"'`”’]+(?=["'`”’])/;
const VALUE_NAME = switchPattern(String.raw`(?:/v|-Name)\b`);
const VALUE_DATA = switchPattern(String.raw`(?:/d|-Value)\b`);
const VALUE_TYPE = /\b(REG_[A-Z_]{2,12})\b/;
const SAME_KEY = Identity.parse({ forms: ["key"], normalise: ["path", "registry_hives"] });

export function findRegistryArtifacts(article: string): Finding[] {
  const mentions = [...readAtEach(article, HIVE, (match) => readMention(article, match.index))];
  const withValues = mentions.filter(({ valueName }) => valueName !== null);
  const covered = new Set(withValues.flatMap(({ path, valueName }) => [path, `${path}\\${valueName?.toLowerCase()}`]));
  return mentions.filter(({ path, valueName }) => path.includes("\\") && (valueName !== null || !covered.has(path)));
}

interface Mention extends Finding {
  path: string;
  valueName: string | null;
}

function readMention(article: string, start: number): Mention {
  const line = restOfLine(article, start, LONGEST_KEY);
  const quoted = /["'`“‘]/.test(article[start - 1] ?? "") ? QUOTED_KEY.exec(line) : null;
  const written = (quoted ?? UNQUOTED_KEY.exec(line))?.[0] ?? "";
  const key = written.replaceAll("\\\\", "\\").replace(/[\\.:\] ]{1,4}$/, "");
  const switches = upTo(
    restOfLine(article, start + written.length, LONGEST_KEY),
    /\bHK(?:[A-Z]{1,2}|EY_\w+):?\\|\sreg /i,
  );
  const inCommand = /^["'”]?\s+[-/][a-z]/i.test(switches);
  const valueName = inCommand ? firstCapture(switches, VALUE_NAME) : null;
  const valueData = inCommand ? firstCapture(switches, VALUE_DATA) : null;
  const path = normalise(SAME_KEY, key);
  const doubtful = /\\imagepath$|\*|\.\.\./.test(path) || valueName === "ImagePath" || path.split("\\").length < 3;
  const firm = !doubtful && !isSpeculative(article, start);
  return {
    path,
    valueName,
    start,
    end: start + written.length,
    identity: [path, valueName, valueData].join("\n").toLowerCase(),
    fields: {
      value: key,
      key,
      value_name: valueName,
      value_data: valueData,
      value_type: inCommand ? firstCapture(switches, VALUE_TYPE) : null,
      operation: operationIn(sentenceBefore(article, start).slice(-60)),
      context: null,
    },
    reason: firm ? "A registry path that starts at a hive." : "Starts at a hive, but may be partial or only advice.",
    confidence: firm ? FIRM : LOOSE,
  };
}
