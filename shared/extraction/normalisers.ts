import { foldCharacters } from "../text/characters.ts";
import type { Identity, NormaliserName } from "./extractor.ts";

/** A pattern with no capture group, and the standard spelling of what it matches. */
type Spelling = readonly [pattern: string, standard: string];

interface Normaliser {
  /** Applied to items and articles alike. */
  spellings?: readonly Spelling[];
  /** Applied to items only, after the spellings. */
  rewrite?: (name: string) => string;
}

const HIVES = {
  hklm: "hkey_local_machine",
  hkcu: "hkey_current_user",
  hkcr: "hkey_classes_root",
  hkcc: "hkey_current_config",
  hku: "hkey_users",
};

const CMD_WRAPPER =
  /^"?(?:(?:[a-z]:|%\w+%)[^\s"]*\\)?(?:cmd(?:\.exe)?|%comspec%)"? ?(?:\/[abdqsu] ?|\/[efv]:(?:on|off) ?){0,8}\/[ck] ?/i;
const MAX_WRAPPERS = 4;

function unquote(name: string): string {
  if (name.length < 3 || !name.startsWith('"') || !name.endsWith('"')) return name;
  const inner = name.slice(1, -1);
  // In `"a.exe" "b"` the outer quotes are not a pair: the first inner quote closes one.
  const firstQuote = inner.indexOf('"');
  return firstQuote > 0 && inner[firstQuote + 1] === " " && inner[firstQuote - 1] !== " " ? name : inner;
}

function stripCmdWrappers(command: string): string {
  let inner = command;
  for (let depth = 0; depth < MAX_WRAPPERS && CMD_WRAPPER.test(inner); depth++) {
    inner = unquote(inner.replace(CMD_WRAPPER, ""));
  }
  return inner;
}

export function pathSegments(path: string): string[] {
  return unquote(path).split(/[\\/]/).filter(Boolean);
}

function fileName(path: string): string {
  return pathSegments(path.trim()).at(-1) ?? path;
}

const NORMALISERS: Record<NormaliserName, Normaliser> = {
  alphanumeric: { spellings: [[String.raw`[^\p{L}\p{N}]+`, ""]] },
  arrows: {
    spellings: [["-->|=>|[→⟶➔➜⇒]", "->"]],
    rewrite: (name) => name.split("->").map(fileName).join(" -> "),
  },
  cmd_wrapper: { rewrite: stripCmdWrappers },
  defanged: {
    spellings: [
      [String.raw`\[\.\]|\(\.\)|\{\.\}|\[dot\]|\(dot\)`, "."],
      [String.raw`\[:\]`, ":"],
      [String.raw`\[://\]`, "://"],
      [String.raw`\[/\]`, "/"],
      [String.raw`\[@\]|\[at\]`, "@"],
      ["hxxp", "http"],
    ],
  },
  file_name: { rewrite: fileName },
  path: { spellings: [["/", "\\"]], rewrite: (name) => pathSegments(name).join("\\") },
  registry_hives: {
    spellings: [
      ...Object.entries(HIVES).map(([short, long]): Spelling => [`${long}:?|${short}:`, short]),
      [String.raw`\\registry\\machine`, "hklm"],
      [String.raw`\\registry\\user`, "hku"],
    ],
    // A reply that has a field for the hive often repeats it in the key.
    rewrite: (name) => name.replace(/^(?:computer\\|registry::)/i, "").replace(/^(hk[a-z]+\\)\1/i, "$1"),
  },
};

const LINK_SCHEME = String.raw`h[tx]{2}ps?\[?:`;

/** Publishing puts a link in angle brackets, in any field. */
const LINK_BRACKETS: Spelling = [String.raw`<(?=${LINK_SCHEME})|>(?<=<${LINK_SCHEME}[^\s<>]{1,2000}>)`, ""];

/** Scripts that put spaces between words; in the others, a word may start anywhere. */
export const WORD_LETTER = String.raw`[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}]`;

export interface Speller {
  pattern: RegExp;
  standardOf: (match: readonly unknown[]) => string;
}

const spellers = new WeakMap<Identity, Speller>();

export function foldText(identity: Identity, text: string): string {
  return foldCharacters(text, { isCaseSensitive: identity.case_sensitive });
}

function synonymSpellings(identity: Identity): Spelling[] {
  return Object.entries(identity.synonyms)
    .flatMap(([word, others]) => [word, ...others].map((other) => ({ word, other })))
    .sort((a, b) => b.other.length - a.other.length)
    .map(({ word, other }) => {
      const phrase = foldText(identity, other).split(/\s+/).map(RegExp.escape).join(String.raw`\s+`);
      const edge = String.raw`(?:${WORD_LETTER}|\d)`;
      return [`(?<!${edge})${phrase}(?!${edge})`, foldText(identity, word)];
    });
}

/** All of an identity's spellings as one pattern, so that a text is read once. */
export function spellerOf(identity: Identity): Speller {
  const known = spellers.get(identity);
  if (known) return known;
  const named = identity.normalise.flatMap((name) => NORMALISERS[name].spellings ?? []);
  const spellings = [...synonymSpellings(identity), ...named, LINK_BRACKETS];
  const speller: Speller = {
    pattern: new RegExp(spellings.map(([pattern]) => `(${pattern})`).join("|"), identity.case_sensitive ? "giu" : "gu"),
    standardOf: (match) => spellings.find((_, index) => match[index + 1] !== undefined)?.[1] ?? "",
  };
  spellers.set(identity, speller);
  return speller;
}

export function rewrite(name: string, normaliser: NormaliserName): string {
  return NORMALISERS[normaliser].rewrite?.(name) ?? name;
}

/** The text by which a name is compared. A name that the rules would erase stays as it is. */
export function normalise(identity: Identity, name: string): string {
  const { pattern, standardOf } = spellerOf(identity);
  const folded = foldText(identity, name);
  const spelled = folded.replace(pattern, (...match) => standardOf(match));
  return identity.normalise.reduce(rewrite, collapseSpace(spelled)) || folded || name;
}

export function collapseSpace(text: string): string {
  return text.replace(/\s{2,}|[^\S ]/g, " ").trim();
}
