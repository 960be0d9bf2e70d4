interface Span {
  start: number;
  end: number;
}

export interface Stretch<Label> extends Span {
  /** Undefined where no span covers it. */
  label: Label | undefined;
}

/** Cuts a text of `length` into consecutive stretches. Where spans overlap, the earliest layer wins. */
export function stretchesOf<Label>(length: number, layers: { label: Label; spans: Span[] }[]): Stretch<Label>[] {
  const owners = new Int32Array(length).fill(-1);
  for (const [index, { spans }] of [...layers.entries()].reverse()) {
    for (const { start, end } of spans) owners.fill(index, start, end);
  }
  const stretches: Stretch<Label>[] = [];
  for (let start = 0, end = 1; end <= length; end++) {
    if (owners[end] === owners[start]) continue;
    stretches.push({ start, end, label: layers[owners[start] as number]?.label });
    start = end;
  }
  return stretches;
}
