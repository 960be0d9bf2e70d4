export function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

/** The mean of the values that are present. Null when there are none: no evidence is not a zero. */
export function mean(values: readonly (number | null | undefined)[]): number | null {
  const present = values.filter((value) => typeof value === "number");
  return present.length > 0 ? sum(present) / present.length : null;
}

/** Null when any part is unknown, since a partial total would read as the whole. */
export function sumIfKnown(values: readonly (number | null)[]): number | null {
  const known = values.filter((value) => value !== null);
  return known.length === values.length ? sum(known) : null;
}
