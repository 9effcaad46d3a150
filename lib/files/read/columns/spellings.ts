import type { Problem } from '../../../payloads/problem.js';
import { fold } from '../../../payloads/values/text.js';
import { byFrequency } from '../table/cells.js';
import type { Notify } from '../notes.js';
import type { ColumnProfile } from './profile.js';

/** The most distinct cells kept for a column, which bounds memory when nothing repeats. */
const CACHE_SIZE = 20_000;

/** Caches `read` by cell, because reading is most of the cost of a column of text. */
export function memoised<T>(read: (cell: unknown) => T): (cell: unknown) => T {
  const known = new Map<string, T>();
  return (cell) => {
    if (typeof cell !== 'string') return read(cell);
    let value = known.get(cell);
    if (value !== undefined) return value;
    if (known.size >= CACHE_SIZE) known.clear();
    // A cell is a view of the whole chunk that it was cut from, and would keep that in memory.
    const copy = structuredClone(cell);
    known.set(copy, (value = read(copy)));
    return value;
  };
}

/** Makes `north`, `North` and `NORTH` one name, spelt as most of the column spells it. */
export function spellingNormaliser(
  { name, texts }: ColumnProfile,
  notify: Notify,
): <T>(value: T | string | Problem) => T | string | Problem {
  const spellings = new Map(
    byFrequency(texts)
      .reverse()
      .map(([text]) => [fold(text), text.normalize()]),
  );
  return (value) => {
    if (typeof value !== 'string') return value;
    const usual = spellings.get(fold(value));
    if (usual === undefined && spellings.size < CACHE_SIZE) spellings.set(fold(value), value);
    if (usual !== undefined && usual !== value) {
      notify(`In "${name}", values that differ only in letter case or spacing are taken as one.`);
    }
    return usual ?? value;
  };
}
