import type { Problem } from '../../payloads/problem.js';
import { fold } from '../../payloads/text.js';
import { byFrequency } from './cells.js';
import type { Say } from './notes.js';
import type { Profile } from './survey.js';

/** Bounds the memory for a column in which nothing repeats. */
const REMEMBERED = 20_000;

/** Reads each distinct cell of a column once, which is most of the cost of a column of text. */
export function remembering<T>(read: (cell: unknown) => T): (cell: unknown) => T {
  const known = new Map<string, T>();
  return (cell) => {
    if (typeof cell !== 'string') return read(cell);
    let value = known.get(cell);
    if (value !== undefined) return value;
    if (known.size >= REMEMBERED) known.clear();
    // A cell is a view of the whole chunk that it was cut from, and would keep that in memory.
    const copy = structuredClone(cell);
    known.set(copy, (value = read(copy)));
    return value;
  };
}

/** Makes `north`, `North` and `NORTH` one name, spelt as most of the column spells it. */
export function speller(
  { name, texts }: Profile,
  say: Say,
): <T>(value: T | string | Problem) => T | string | Problem {
  const spellings = new Map(
    byFrequency(texts)
      .reverse()
      .map(([text]) => [fold(text), text.normalize()]),
  );
  return (value) => {
    if (typeof value !== 'string') return value;
    const usual = spellings.get(fold(value));
    if (usual === undefined && spellings.size < REMEMBERED) spellings.set(fold(value), value);
    if (usual !== undefined && usual !== value) {
      say(`In "${name}", values that differ only in letter case or spacing are taken as one.`);
    }
    return usual ?? value;
  };
}
