/** Conditions on readings, and whether what is known of a file rules them out. */
import type { Value } from '../../model/values.js';
import type { Resolved } from '../../model/resolve.js';
import { valueIn } from '../../model/row.js';
import { mayHaveDevice, type Extent, type Range } from './summary.js';

export type Operator = '=' | '!=' | '<' | '<=' | '>' | '>=';

/** A field of the reading itself, or the clean value of one of its variables. */
export type Field =
  'time' | 'receivedAt' | 'score' | 'device' | 'partition' | { readonly variable: string };

/** As in SQL, a missing value meets no comparison. */
export interface Comparison {
  readonly field: Field;
  readonly operator: Operator;
  readonly value: NonNullable<Value>;
}

export type Filter =
  Comparison | { readonly all: readonly Filter[] } | { readonly any: readonly Filter[] };

export const EVERYTHING: Filter = { all: [] };

/** Everything, if no value is given. */
export function is(field: Field, operator: Operator, value?: Value): Filter {
  return value === undefined || value === null ? EVERYTHING : { field, operator, value };
}

/** @param to Is left out. */
export function between(field: 'time' | 'receivedAt', from?: number, to?: number | null): Filter {
  return { all: [is(field, '>=', from), is(field, '<', to)] };
}

function holds(filter: Filter, test: (comparison: Comparison) => boolean): boolean {
  if ('all' in filter) return filter.all.every((part) => holds(part, test));
  return 'any' in filter ? filter.any.some((part) => holds(part, test)) : test(filter);
}

export function matches(
  filter: Filter,
  { row, values }: Pick<Resolved, 'row' | 'values'>,
): boolean {
  return holds(filter, ({ field, operator, value }) => {
    const found = typeof field === 'string' ? row[field] : valueIn(values, field.variable);
    return (
      found !== null && typeof found === typeof value && within([found, found], operator, value)
    );
  });
}

/** What is known of some rows of one partition. */
export interface Known extends Extent {
  readonly partition: string;
  /** The first and the last of the devices' names. */
  readonly names?: Range<string>;
  /** Null if the rows have no number there. Absent if that is not known. */
  readonly rangeOf?: (field: 'score' | { readonly variable: string }) => Range | null;
}

/** False only if none of the rows can match. */
export function mayMatch(filter: Filter, known: Known): boolean {
  return holds(filter, ({ field, operator, value }) => {
    if (field === 'partition') return within([known.partition, known.partition], operator, value);
    if (field === 'device') {
      const { devices, names = [value, value] } = known;
      return (
        operator !== '=' || (mayHaveDevice(devices, String(value)) && within(names, '=', value))
      );
    }
    if (typeof value !== 'number') return true;
    if (field === 'time') return within(known.times, operator, value);
    if (field === 'receivedAt') return within(known.received, operator, value);
    const range = known.rangeOf?.(field);
    return range === undefined || (range !== null && within(range, operator, value));
  });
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
}
