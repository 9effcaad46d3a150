const CAPACITY = 50_000;

/** Remembers a pure function's results. When full it starts afresh, which bounds its memory. */
export function memo<T>(compute: (text: string) => T): (text: string) => T {
  const results = new Map<string, T>();
  return (text) => {
    let result = results.get(text);
    if (result === undefined) {
      if (results.size >= CAPACITY) results.clear();
      results.set(text, (result = compute(text)));
    }
    return result;
  };
}

export function append<T>(lists: Map<string, T[]>, key: string, item: T): void {
  const list = lists.get(key);
  if (list) list.push(item);
  else lists.set(key, [item]);
}
