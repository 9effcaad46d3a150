export interface PageOptions {
  /** Default: 50. */
  readonly limit?: number;
  /** The `next` of the page before. */
  readonly cursor?: string;
}

export interface Page<T> {
  readonly items: T[];
  /** Null at the end. A page can be short and still have more after it. */
  readonly next: string | null;
}

/** Something that was read on the way, with `item` if it matches. */
export interface Candidate<T> {
  readonly cursor: string;
  readonly item?: T;
}

/** @param searchLimit It gives up looking for matches after this many candidates. */
export async function pageOf<T>(
  candidates: AsyncIterable<Candidate<T>>,
  { limit = 50 }: PageOptions,
  searchLimit = 2000,
): Promise<Page<T>> {
  const items: T[] = [];
  let searched = 0;
  let last: string | null = null;
  for await (const { cursor, item } of candidates) {
    if (items.length >= limit || searched++ >= Math.max(searchLimit, limit))
      return { items, next: last };
    if (item) items.push(item);
    last = cursor;
  }
  return { items, next: null };
}

export async function* matchesOf<T>(candidates: AsyncIterable<Candidate<T>>): AsyncGenerator<T> {
  for await (const { item } of candidates) if (item) yield item;
}

/** Candidates are looked at in batches, since one call can read this many devices. */
export const BATCH = 100;
