const ESCAPE = /\\(u[0-9a-fA-F]{4}|[\s\S]|$)/g;
/** Valid JSON, but nobody means a tab after a drive letter, as in `C:\temp`. A line may end there, so `\n` needs more. */
const ESCAPE_AFTER_DRIVE = /(?<![\w\\])[A-Za-z]:\\(?:[bft]\w|[nr][a-z][\w-]{0,60}\\[a-z])/;
const NEARBY = 64;

export function isValidEscape(text: string, backslash: number): boolean {
  return /^(?:["\\/bfnrt]|u[0-9a-fA-F]{4})/.test(text.slice(backslash + 1, backslash + 6));
}

/** Whether `\n`, `\t` and the like start a path's next segment, as in `C:\Users\nina`. */
function startsSegment(before: string, letter: string, after: string, inPath: boolean): boolean {
  if (letter === "b" || letter === "f") return true;
  if (!/^[a-z0-9_.]/.test(after) || /(?:\.[a-z]{2,4}|[\s.,;"]|\\r)$/i.test(before)) return false;
  return inPath || /(?:\b[A-Za-z]:|%)$/.test(before) || /^[\w.-]*\\[^"\\/nrt]/.test(after);
}

/** Takes the inside of a JSON string, and doubles the backslashes that its writer meant literally. */
export function repairBackslashes(body: string): string {
  if (!body.includes("\\")) return body;
  const escapes = [...body.matchAll(ESCAPE)];
  // A pair that opens a word is the start of `\\server\share`, not a sign that the writer escapes.
  const opensShare = (index: number): boolean =>
    /(?:^|[\s"'=]|\w\w:)$/.test(body.slice(Math.max(0, index - 3), index)) && /\w/.test(body.charAt(index + 2));
  const writerEscapes = escapes.some(({ 1: escaped, index }) => escaped === "\\" && !opensShare(index));
  const isValid = escapes.every(({ index }) => isValidEscape(body, index));
  if (isValid && (body.includes("\\\\") || !ESCAPE_AFTER_DRIVE.test(body))) return body;

  let inPath = false;
  return body.replace(ESCAPE, (sequence, escaped: string, index: number) => {
    let isLiteral = !isValidEscape(body, index);
    if (!writerEscapes && /^[bfnrt]$/.test(escaped)) {
      const before = body.slice(Math.max(0, index - NEARBY), index);
      isLiteral = startsSegment(before, escaped, body.slice(index + 2, index + NEARBY), inPath);
      inPath = isLiteral;
    } else if (!writerEscapes && escaped === "\\") {
      inPath = true;
      return sequence + sequence;
    }
    inPath ||= isLiteral;
    return isLiteral ? `\\${sequence}` : sequence;
  });
}
