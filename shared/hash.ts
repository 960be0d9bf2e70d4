import { hash } from "node:crypto";
import { stringify } from "safe-stable-stringify";

export function sha256(data: string | Uint8Array): string {
  return hash("sha256", data);
}

/** The same for equal content, whatever the order of its keys. */
export function contentHash(value: object): string {
  return sha256(stringify(value) ?? "");
}
