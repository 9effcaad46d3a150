import { Readable } from 'node:stream';
import { UsageError } from '../../lib/errors.js';
import type { Problem } from '../../lib/payloads/problem.js';
import { fold } from '../../lib/payloads/text.js';
import { previewed, type Pass } from './bytes.js';
import { textOf } from './cells.js';
import { list } from './notes.js';

export interface Column {
  readonly name: string;
  /** From the header, or from a row of units below it. */
  readonly unit?: string;
  /** The header has no name for it, so `name` is made up. */
  readonly isUnnamed?: boolean;
  /** It holds what was found in each JSON record for the configured variable of this name. */
  readonly isVariable?: boolean;
}

/** One row of a file, before its cells mean anything. */
export interface Entry {
  /** The line where it starts, from 1; in a JSON document, its position. */
  readonly line: number;
  readonly cells: readonly unknown[];
  readonly text: string;
  /** Set when the row cannot even be cut into its cells. */
  readonly problem?: Problem;
}

export type Entries = (pass: Pass) => AsyncIterable<Entry[]>;

/** A file of any format as rows under named columns. */
export interface Table {
  readonly name: string;
  readonly format: 'delimited' | 'workbook' | 'json';
  readonly separator?: string;
  /** JSON has no header, so its columns are added as they are met. */
  readonly columns: readonly Column[];
  readonly entries: Entries;
}

const BATCH_ROWS = 1000;

/** For a format that cannot be streamed, whose rows are all in memory. */
export function heldEntries(rows: readonly (readonly unknown[])[]): Entries {
  function* batches(): Generator<Entry[]> {
    for (let start = 0; start < rows.length; start += BATCH_ROWS) {
      yield rows
        .slice(start, start + BATCH_ROWS)
        .map((cells, i) => ({ line: start + i + 1, cells, text: cells.map(textOf).join('\t') }));
    }
  }
  return () => Readable.from(batches());
}

/** The entries from the start, for as long as the caller cares to look. */
export async function* preview(entries: Entries): AsyncGenerator<Entry[]> {
  yield* previewed(entries('preview'));
}

/** The first `limit` items of some batches. */
export async function firstOf<T>(batches: AsyncIterable<T[]>, limit: number): Promise<T[]> {
  let items: T[] = [];
  for await (const batch of previewed(batches)) {
    items = items.concat(batch);
    if (items.length >= limit) break;
  }
  return items.slice(0, limit);
}

/** The index of the column called `name`, forgiving letter case and spaces, or -1. */
export function findColumn(columns: readonly Column[], name: string): number {
  const exact = columns.findIndex((column) => !column.isVariable && column.name === name);
  if (exact >= 0) return exact;
  return columns.findIndex((column) => !column.isVariable && fold(column.name) === fold(name));
}

/** The columns that a flag names, with commas between them. A name may have a comma of its own. */
export function flaggedColumns(table: Table, flag: string, names: string): number[] {
  const whole = findColumn(table.columns, names);
  if (whole >= 0) return [whole];
  return names
    .split(',')
    .filter((name) => name.trim() !== '')
    .map((name) => {
      const index = findColumn(table.columns, name);
      if (index >= 0) return index;
      const known = list(table.columns.filter((c) => !c.isVariable).map((c) => c.name));
      throw new UsageError(`${flag}: ${table.name} has no column "${name}". It has ${known}.`);
    });
}
