import type { CaseTexts, FilePiece } from "../config/catalog.ts";

/** As Python writes JSON by default. */
function toAscii(json: string): string {
  return json.replace(/[\u007f-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** Cuts an article's text out of its entry in `articles.json`, unless it is escaped in a way that we could not restore. */
export function toPieces(entry: string, text: string, text_sha256: string): FilePiece[] {
  const plain = JSON.stringify(text);
  for (const ascii of text.isWellFormed() ? [false, true] : []) {
    const literal = ascii ? toAscii(plain) : plain;
    const start = entry.indexOf(literal);
    if (start !== -1) return [entry.slice(0, start), { text_sha256, ascii }, entry.slice(start + literal.length)];
  }
  return [entry];
}

export function hashesIn(pieces: readonly FilePiece[]): string[] {
  return pieces.flatMap((piece) => (typeof piece === "string" ? [] : piece.text_sha256));
}

export function fromPieces(pieces: readonly FilePiece[], texts: CaseTexts): string {
  const parts = pieces.map((piece) => {
    if (typeof piece === "string") return piece;
    const literal = JSON.stringify(texts.get(piece.text_sha256));
    return piece.ascii ? toAscii(literal) : literal;
  });
  return parts.join("");
}
