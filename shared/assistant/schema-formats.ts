import type { Ajv } from "ajv";
import { loadAjvFormats } from "./libraries.cjs";

/** The standard formats that ajv-formats lacks. Each is an ASCII format in which other characters may be letters. */
const INTERNATIONAL_FORMATS = [
  ["iri", "uri", "%41"],
  ["iri-reference", "uri-reference", "%41"],
  ["idn-email", "email", "a"],
  ["idn-hostname", "hostname", "a"],
] as const;

export function addFormats(ajv: Ajv): void {
  const formats = loadAjvFormats();
  formats(ajv, { keywords: false });
  for (const [name, asciiName, substitute] of INTERNATIONAL_FORMATS) {
    const format = formats.get(asciiName) as RegExp | ((text: string) => boolean);
    ajv.addFormat(name, (text: string) => {
      const ascii = text.replace(/[^\p{ASCII}\p{Z}\p{C}]/gu, substitute);
      return format instanceof RegExp ? format.test(ascii) : format(ascii);
    });
  }
  // The library's pattern for `url` backtracks, and an answer is untrusted.
  ajv.addFormat("url", (text: string) => /^(?:https?|ftp):\/\/\S+$/i.test(text) && URL.canParse(text));
}
