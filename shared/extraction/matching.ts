import type { Identified } from "./identity.ts";

/** Gives the labels that an item could match, without comparing it with each. */
export function indexLabels(labels: readonly Identified[]): (item: Identified) => Identified[] {
  const byKey = Map.groupBy(labels, (label) => label.key);
  const byAnyKey = Map.groupBy(
    labels.flatMap((label) => [...label.keys].map((key) => ({ key, label }))),
    ({ key }) => key,
  );
  return (item) => [
    ...[...item.keys].flatMap((key) => byKey.get(key) ?? []),
    ...(byAnyKey.get(item.key) ?? []).map(({ label }) => label),
  ];
}

/**
 * Pairs as many labels as possible with one item each (augmenting paths), so the reply's order cannot change a score.
 * Equal keys pair first, then earlier items. Returns the item of each matched label.
 */
export function matchOneToOne(
  labels: readonly Identified[],
  items: readonly Identified[],
): Map<Identified, Identified> {
  const candidatesOf = indexLabels(labels);
  const itemOf = new Map<Identified, Identified>();
  const tried = new Set<Identified>();

  function place(item: Identified): boolean {
    return candidatesOf(item).some((label) => {
      if (tried.has(label)) return false;
      tried.add(label);
      const holder = itemOf.get(label);
      if (holder && !place(holder)) return false;
      itemOf.set(label, item);
      return true;
    });
  }

  const labelKeys = new Set(labels.map((label) => label.key));
  const exactFirst = items.toSorted((a, b) => Number(labelKeys.has(b.key)) - Number(labelKeys.has(a.key)));
  for (const item of exactFirst) {
    // A label that led nowhere stays a dead end until some pair changes.
    if (place(item)) tried.clear();
  }
  return itemOf;
}
