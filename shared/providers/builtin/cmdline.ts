import { argumentsLength } from "./command-end.ts";
import { FIRM, type Finding, LOOSE, readAtEach } from "./finding.ts";
import { anyOf, isProseWord, isSpeculative, pattern, restOfLine, textBefore, unquote, upTo } from "./text.ts";

const LONGEST_COMMAND = 2000;

const UTILITIES = anyOf(`
  adfind arp attrib auditpol bcdedit bitsadmin certutil chcp cmd cmdkey cmstp conhost cscript csvde curl dism dnscmd
  driverquery dsquery esentutl findstr forfiles fsutil gpresult icacls ipconfig klist makecab mklink msbuild mshta
  msiexec nbtstat net net1 netsh netstat nltest nslookup ntdsutil ping powershell procdump psexec pwsh quser qwinsta
  rclone reg regsvr32 robocopy rundll32 sc schtasks setspn systeminfo takeown taskkill tasklist tracert vssadmin
  wbadmin wevtutil whoami winrs wmic wscript xcopy 7z`);
/** These are also English words, or common on other systems. */
const SHELL_WORDS = anyOf("cd cipher copy del dir echo expand mkdir move query ren rmdir route tar tree type");
const CMDLET = String.raw`(?:Add|Get|Set|New|Remove|Invoke|Start|Stop|Register|Compress|Expand|Export)-[A-Z]\w{2,40}`;
const FOLDER = String.raw`(?:[A-Z]:|%\w{1,30}%|\.)\\(?:[^\s"\\]{1,60}\\){0,12}`;
const EXECUTABLE = String.raw`"[^"\s][^"\n]{0,200}\.exe"|(?:${FOLDER})?[\w-]{1,60}\.exe`;
const PROGRAM = `(?:${EXECUTABLE}|%COMSPEC%|${UTILITIES}|(?<loose>${SHELL_WORDS}|${CMDLET}))`;

const SUBCOMMAND = anyOf(`
  accounts add advfirewall cl computersystem config create delete export firewall group import interface list
  localgroup logicaldisk os path print process product qfe query resize save service session shadowcopy share start
  stop time use user useraccount view wlan`);
const TAKES_SUBCOMMAND = /^(?:net1?|netsh|reg|sc|wmic|vssadmin|wbadmin|wevtutil|query|route)(?:\.exe)?$/i;
/** A switch, redirect, quote, path, address or file name: something that prose would not put after a program. */
const ARGUMENT = String.raw`[-/]{1,2}[a-z?]|>>?\s?\w|[|&]{1,2} [a-z]{2,20} [-/"]|["“%*\\]|[^\s(]{1,80}(?:\\|:/|\.(?!exe)\w)`;
const OPENING = String.raw`(?<program>${PROGRAM})(?=[ \t]{1,4}(?:(?<argument>${ARGUMENT})|(?<verb>${SUBCOMMAND})\b|[\w-]{1,30} (?:[\w-]{1,30} )?[-/]{1,2}[a-z]))`;
const ANY_OPENING = pattern(String.raw`(?<![\w\\/.$-])${OPENING}`);
const OPENING_HERE = pattern(OPENING, "iy");
const WRAPPER =
  /^"?(?:[^\s"]{0,80}\\)?(?:cmd(?:\.exe)?|%COMSPEC%)"?\s+(?:\/[a-bd-jl-z](?::\w+)?\s+){0,4}("?)\/[ck]\s+/i;
const UTILITY = pattern(String.raw`(?:^|[\\"])(?:${UTILITIES}|%COMSPEC%)(?:\.exe)?"?$`, "i");
const LACKS_OPERAND = /\s(?:\/[ck]|-c)$/i;
const QUOTED_WRAPPER_ARGUMENT = /^ (?:"\/[ck] |\/[ck] "(?![^"]*\.exe"))(?:\\"|[^"])*(?<![\\ ])"(?=\s|$)/i;
const CLOSERS: Record<string, RegExp> = { "`": /`/, "“": /”/, "‘": /’/, '"': /(?<!\\)"(?=[\s,.)}]|$)/, "'": /'/ };
const INCOMPLETE = /\.\.\.|…|<(?![^>]{0,20}redacted)[a-z_ -]{2,30}>|\{\{/i;

export function findCommandLines(article: string): Iterable<Finding> {
  return readAtEach(article, ANY_OPENING, (match) => readCommand(article, match));
}

function readCommand(article: string, match: RegExpExecArray): Finding | undefined {
  if (!opensCommand(match)) return undefined;
  const { program = "", loose } = match.groups ?? {};
  const start = match.index;
  const rest = readArguments(article, start, program);
  const written = program + rest;
  const command = unwrap(written);
  if (!/\s/.test(command) || LACKS_OPERAND.test(command)) return undefined;
  const recognised = !loose && (UTILITY.test(program) || /^\s+[-/"]/.test(rest));
  const firm = recognised && !INCOMPLETE.test(command) && !isSpeculative(article, start);
  return {
    start,
    end: start + written.length,
    identity: command,
    fields: {
      value: command,
      command_line: command,
      first_token: unquote(/^"[^"]+"|^\S+/.exec(command)?.[0] ?? program),
      wrapper_stripped: command !== written,
      context: null,
      source_context: opensLine(article, start) ? "code_block" : "inline",
    },
    reason: firm ? "A Windows program followed by its arguments." : "Reads like a command with arguments.",
    confidence: firm ? FIRM : LOOSE,
  };
}

function opensCommand(match: RegExpExecArray): boolean {
  const { program = "", loose, argument, verb } = match.groups ?? {};
  if (TAKES_SUBCOMMAND.test(program)) return Boolean(argument || (verb && !/^[A-Z][a-z]/.test(program)));
  if (loose) return Boolean(argument) && !/^[A-Z][a-z]+$/.test(program);
  return Boolean(argument) || (!verb && !/^[A-Z][a-z][A-Za-z]+$/.test(program));
}

function opensCommandAt(text: string, at: number): boolean {
  OPENING_HERE.lastIndex = at;
  const match = OPENING_HERE.exec(text);
  return match !== null && opensCommand(match);
}

function readArguments(article: string, start: number, program: string): string {
  const line = restOfLine(article, start + program.length, LONGEST_COMMAND);
  const opener = article[start - 1] ?? "";
  const closer = CLOSERS[opener];
  const rest = closer ? upTo(line, closer) : line;
  const setApart = opener === "`" || (opensLine(article, start) && isWholeLineOfCode(rest));
  if (setApart && rest.length < LONGEST_COMMAND) return rest.trimEnd();
  const wrapped = QUOTED_WRAPPER_ARGUMENT.exec(rest);
  if (wrapped) return wrapped[0];
  const operands = TAKES_SUBCOMMAND.test(program) ? 2 : 1;
  return rest.slice(
    0,
    argumentsLength(rest, operands, (at) => opensCommandAt(rest, at)),
  );
}

/** Whether only indentation, a prompt or a field's label comes before it on its line. */
function opensLine(article: string, start: number): boolean {
  return /\n[ \t]*(?:(?:PS )?[A-Z]:\\[^>\n]*> ?|Command ?Line: *)?$/i.test(textBefore(article, start, 80));
}

function isWholeLineOfCode(rest: string): boolean {
  const unquoted = rest.replace(/"[^"]*"/g, '""');
  return !/[a-z]\.(?:\s|$)|:$/.test(unquoted) && unquoted.split(" ").filter(isProseWord).length < 2;
}

function unwrap(written: string): string {
  const wrapper = WRAPPER.exec(written);
  if (!wrapper) return written;
  const inner = `${wrapper[1]}${written.slice(wrapper[0].length)}`;
  const quotedWhole = wrapper[1] || /^"(?![^"]*\.exe")/i.test(inner);
  return quotedWhole && inner.endsWith('"') ? inner.slice(1, -1) : inner;
}
