export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** Remembers what `make` gives for each object, for as long as that object lives. */
export function oncePer<Key extends object, T>(make: (key: Key) => T): (key: Key) => T {
  const made = new WeakMap<Key, T>();
  return (key) => {
    let value = made.get(key);
    if (value === undefined) made.set(key, (value = make(key)));
    return value;
  };
}

/** The distinct values, commonest first, and of those the earliest. */
export function byFrequency<T>(values: Iterable<T>): [value: T, count: number][] {
  const counts = new Map<T, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1]);
}

export function commonest<T>(values: Iterable<T>): T | undefined {
  return byFrequency(values).at(0)?.[0];
}

/** Whether more than half of the items pass the test. */
export function isMost<T>(items: readonly T[], test: (item: T) => boolean): boolean {
  return items.filter(test).length > items.length / 2;
}

export function chunks<T>(items: Iterable<T>, size: number): T[][] {
  return chunksBySize(items, () => 0, { bytes: 0, count: size });
}

/** Packs `items` as one, or else as halves, and so on until each fits or is a single item. */
export function halvedToFit<T, Packed>(
  items: readonly T[],
  pack: (some: readonly T[]) => Packed,
  fits: (packed: Packed) => boolean,
): Packed[] {
  const whole = pack(items);
  if (items.length < 2 || fits(whole)) return [whole];
  return chunks(items, Math.ceil(items.length / 2)).flatMap((half) =>
    halvedToFit(half, pack, fits),
  );
}

/** Cuts `items` into runs of at most `limit.count` items whose sizes add up to `limit.bytes`. */
export function chunksBySize<T>(
  items: Iterable<T>,
  sizeOf: (item: T) => number,
  limit: { bytes: number; count?: number },
): T[][] {
  const runs: T[][] = [];
  let bytes = Infinity;
  for (const item of items) {
    const size = sizeOf(item);
    if (bytes + size > limit.bytes || runs[runs.length - 1].length === limit.count) {
      runs.push([]);
      bytes = 0;
    }
    runs[runs.length - 1].push(item);
    bytes += size;
  }
  return runs;
}

/** Gathers a source into batches, each of which ends once its items' weights add up to `size`. */
export async function* inBatches<T>(
  source: AsyncIterable<T>,
  size: number,
  weightOf: (item: T) => number = () => 1,
): AsyncGenerator<T[]> {
  const batch: T[] = [];
  let weight = 0;
  for await (const item of source) {
    batch.push(item);
    weight += weightOf(item);
    if (weight < size) continue;
    yield batch.splice(0);
    weight = 0;
  }
  if (batch.length > 0) yield batch;
}

export function range(length: number): number[] {
  return Array.from({ length }, (_, i) => i);
}

/** Merges sources that are each already in the order of `before`. */
export async function* mergeSorted<T>(
  sources: readonly AsyncIterable<T>[],
  before: (a: T, b: T) => boolean,
): AsyncGenerator<T> {
  const started = await Promise.all(
    sources.map(async (source) => {
      const rest = source[Symbol.asyncIterator]();
      const first = await rest.next();
      return first.done ? [] : [{ item: first.value, rest }];
    }),
  );
  const heads = started.flat();
  while (heads.length > 0) {
    const head = heads.reduce((best, other) => (before(other.item, best.item) ? other : best));
    yield head.item;
    const next = await head.rest.next();
    if (next.done) heads.splice(heads.indexOf(head), 1);
    else head.item = next.value;
  }
}

/** The first `limit` items of a source. */
export async function take<T>(
  source: AsyncIterable<T> | Iterable<T>,
  limit = Infinity,
): Promise<T[]> {
  const items: T[] = [];
  for await (const item of source) if (items.push(item) >= limit) break;
  return items;
}
