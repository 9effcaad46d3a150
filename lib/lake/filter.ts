/** Conditions on readings, and whether a file's minima and maxima rule them out. */
import type { StoredReading } from '../domain/block.js';
import type { Value } from '../domain/reading.js';
import { own } from '../files/write/record.js';
import { shortHash } from '../hash.js';
import type { LakeFile, Range } from './lake.js';

export type Operator = '=' | '!=' | '<' | '<=' | '>' | '>=';

/** A field of the reading itself, or one of its variables. */
export type Field = 'time' | 'score' | 'device' | 'partition' | { readonly variable: string };

/** As in SQL, a missing value meets no comparison. */
export interface Comparison {
  readonly field: Field;
  readonly operator: Operator;
  readonly value: NonNullable<Value>;
}

export type Filter =
  Comparison | { readonly all: readonly Filter[] } | { readonly any: readonly Filter[] };

export const EVERYTHING: Filter = { all: [] };

function holds(filter: Filter, test: (comparison: Comparison) => boolean): boolean {
  if ('all' in filter) return filter.all.every((part) => holds(part, test));
  return 'any' in filter ? filter.any.some((part) => holds(part, test)) : test(filter);
}

export function matches(filter: Filter, reading: StoredReading): boolean {
  return holds(filter, ({ field, operator, value }) => {
    const found = typeof field === 'string' ? reading[field] : own(reading.values, field.variable);
    return (
      found !== null && typeof found === typeof value && within([found, found], operator, value)
    );
  });
}

/** What is known of some readings of a partition: of a day's only their times, and of a file's all. */
type Known = Pick<LakeFile, 'times'> & Partial<LakeFile> & { readonly partition: string };

/** False only if none of the readings can match. */
export function mayMatch(filter: Filter, known: Known): boolean {
  return holds(filter, ({ field, operator, value }) => {
    if (field === 'partition') return within([known.partition, known.partition], operator, value);
    if (field === 'device') return operator !== '=' || mayHaveDevice(known, String(value));
    if (typeof value !== 'number') return true;
    const range = rangeIn(known, field);
    return range === undefined || (range !== null && within(range, operator, value));
  });
}

export function mayHaveDevice({ devices }: Partial<LakeFile>, device: string): boolean {
  return devices?.includes(shortHash(device)) ?? true;
}

/** Null if there is no number, and undefined if that is not known. */
function rangeIn(
  { times, scores, variables }: Known,
  field: Exclude<Field, 'device' | 'partition'>,
): Range | null | undefined {
  if (field === 'time') return times;
  if (field === 'score') return scores;
  const column = variables?.find((c) => c.variable === field.variable && c.type === 'number');
  return variables && (column?.range ?? null);
}

/** Whether anything in a range can compare so with `value`. */
function within<T extends NonNullable<Value>>(
  [least, greatest]: Range<T>,
  operator: Operator,
  value: T,
): boolean {
  switch (operator) {
    case '=':
      return least <= value && value <= greatest;
    case '!=':
      return least !== value || greatest !== value;
    case '<':
      return least < value;
    case '<=':
      return least <= value;
    case '>':
      return greatest > value;
    case '>=':
      return greatest >= value;
  }
}

/** How much of the lake a query or an export has read, and how much it has left unread. */
export class Skipping {
  readonly read = { files: 0, rows: 0 };
  readonly skipped = { files: 0, rows: 0 };

  count(isRead: boolean, { files, rows }: Skipping['read']): void {
    const sum = isRead ? this.read : this.skipped;
    sum.files += files;
    sum.rows += rows;
  }

  add({ read, skipped }: Skipping): void {
    this.count(true, read);
    this.count(false, skipped);
  }
}
