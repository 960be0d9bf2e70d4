export interface Process<Label> {
  name: string;
  /** Of the link from its parent; undefined for a root. */
  label?: Label;
  children: Process<Label>[];
}

const ARROW = /-->|->|=>|[→⟶➔➜⇒]/;

/** As in scoring, a process is known by its file's name, wherever the file is. */
function keyOf(name: string): string {
  return (name.split(/[\\/]/).at(-1) as string).toLowerCase();
}

/**
 * Joins `parent -> child` items, and longer chains, into trees. Every link appears once: a process that is
 * reached again, as in a cycle, is not opened again.
 */
export function lineageOf<Label>(items: { text: string; label: Label }[]): Process<Label>[] {
  const links = items.flatMap(({ text, label }) => {
    const names = text.split(ARROW).map((name) => name.trim());
    return names.slice(1).map((child, index) => ({ parent: names[index] as string, child, label }));
  });
  const unopened = Map.groupBy(links, ({ parent }) => keyOf(parent));
  const started = new Set(links.map(({ child }) => keyOf(child)));

  function open(name: string, label?: Label): Process<Label> {
    const own = unopened.get(keyOf(name)) ?? [];
    unopened.delete(keyOf(name));
    return { name, label, children: own.map((link) => open(link.child, link.label)) };
  }

  const parents = links.map(({ parent }) => parent);
  const rootsFirst = [...parents.filter((name) => !started.has(keyOf(name))), ...parents];
  return rootsFirst.flatMap((name) => (unopened.has(keyOf(name)) ? [open(name)] : []));
}
