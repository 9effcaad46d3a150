import { byFrequency } from '../../../../collections.js';
import { fold } from '../../../../text.js';
import { isMissingText } from '../../../payloads/values/values.js';
import { unguardFormula } from '../../write/columns.js';
import type { Notify } from '../notes.js';
import { textOf } from '../table/cells.js';
import { isEdited, type Table } from '../table/table.js';
import type { ColumnProfile } from './profile.js';

/** The most distinct cells kept for a column, which bounds memory when nothing repeats. */
const REMEMBERED = 20_000;

/** Caches `read` by cell, because reading is most of the cost of a column of text. */
export function memoised<T>(read: (cell: unknown) => T): (cell: unknown) => T {
  const known = new Map<string | number, T>();
  return (cell) => {
    if (typeof cell !== 'string' && typeof cell !== 'number') return read(cell);
    let value = known.get(cell);
    if (value !== undefined) return value;
    if (known.size >= REMEMBERED) known.clear();
    // A cell is a view of the whole chunk that it was cut from, and would keep that in memory.
    const copy = structuredClone(cell);
    known.set(copy, (value = read(copy)));
    return value;
  };
}

/**
 * Reads a column of names. In CSV and workbooks, which people edit, `NA` means missing, and `north` and
 * `NORTH` are spelt as most of the column spells them. Other files are taken as they are written.
 */
export function nameReader<T>(
  { name, texts }: ColumnProfile,
  { table, roles, notify }: { table: Table; roles: { isExport: boolean }; notify: Notify },
  read: (cell: unknown) => T,
): (cell: unknown) => T | null {
  const isGuarded = roles.isExport && table.format === 'delimited';
  if (isGuarded) return memoised((cell) => read(unguardFormula(textOf(cell))));
  if (roles.isExport || !isEdited(table)) return memoised(read);
  const spellings = new Map(
    byFrequency(texts)
      .reverse()
      .map(([text]) => [fold(text), text]),
  );
  return memoised((cell) => {
    const text = textOf(cell);
    if (isMissingText(text)) return null;
    const usual = spellings.get(fold(text)) ?? text;
    if (spellings.size < REMEMBERED) spellings.set(fold(text), usual);
    if (usual !== text) notify(`In "${name}", values that differ only in case or spacing are one.`);
    return read(usual);
  });
}
