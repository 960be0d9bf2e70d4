import { readFileSync } from "node:fs";
import { parse } from "yaml";
import { Extractor, ExtractorFile } from "../../shared/extraction/extractor.ts";

export function shippedFile(key: string) {
  const path = new URL(`../../config/extractors/${key}.yaml`, import.meta.url);
  return ExtractorFile.parse(parse(readFileSync(path, "utf8")));
}

export function shipped(key: string) {
  return Extractor.parse(shippedFile(key));
}

export function custom(identity: object = {}) {
  return Extractor.parse({ agent: "DrugExtract", output_keys: ["drugs"], identity });
}
