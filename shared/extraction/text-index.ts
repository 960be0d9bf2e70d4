const KEY_CHARS = 4;
const BUCKETS = 2 ** 16;

/** Up to `most` places where a piece occurs, in order and without overlap. */
export type PieceFinder = (piece: string, most: number) => number[];

function bucketAt(text: string, at: number): number {
  let hash = 0;
  for (let index = at; index < at + KEY_CHARS; index++) hash = (hash * 131 + text.charCodeAt(index)) % BUCKETS;
  return hash;
}

/** Chains the places that start alike, so that thousands of searches need not each read the whole text. */
export function indexText(text: string): PieceFinder {
  const first = new Int32Array(BUCKETS).fill(-1);
  const next = new Int32Array(text.length);
  for (let at = text.length - KEY_CHARS; at >= 0; at--) {
    const bucket = bucketAt(text, at);
    next[at] = first[bucket] ?? -1;
    first[bucket] = at;
  }
  return (piece, most) => {
    const isIndexed = piece.length >= KEY_CHARS;
    const places: number[] = [];
    let at = isIndexed ? (first[bucketAt(piece, 0)] ?? -1) : text.indexOf(piece);
    for (
      let free = 0;
      at !== -1 && places.length < most;
      at = isIndexed ? (next[at] ?? -1) : text.indexOf(piece, free)
    ) {
      if (at < free || !text.startsWith(piece, at)) continue;
      places.push(at);
      free = at + piece.length;
    }
    return places;
  };
}
