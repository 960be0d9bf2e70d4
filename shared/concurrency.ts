/** Callers that ask for the same key while it is loading share one load. */
export function singleFlight<Key, Value>(): (key: Key, load: () => Promise<Value>) => Promise<Value> {
  const loading = new Map<Key, Promise<Value>>();
  return (key, load) => loading.getOrInsertComputed(key, () => load().finally(() => loading.delete(key)));
}

/** One write at a time for each key; what arrives meanwhile goes into the next. This keeps a hot item cool. */
export function groupCommit<Key, Entry>(
  write: (key: Key, entries: Entry[]) => Promise<void>,
): (key: Key, entries: Entry[]) => Promise<void> {
  const latest = new Map<Key, { entries: Entry[]; isOpen: boolean; written: Promise<void> }>();
  return (key, entries) => {
    const previous = latest.get(key);
    if (previous?.isOpen) {
      previous.entries.push(...entries);
      return previous.written;
    }
    const flush = async (): Promise<void> => {
      group.isOpen = false;
      try {
        await write(key, group.entries);
      } finally {
        if (latest.get(key) === group) latest.delete(key);
      }
    };
    const turn = previous?.written ?? Promise.resolve();
    const group = { entries: [...entries], isOpen: true, written: turn.then(flush, flush) };
    latest.set(key, group);
    return group.written;
  };
}
