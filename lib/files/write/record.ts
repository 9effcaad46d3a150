import type { Variable } from '../../config/variables.js';
import type { Value } from '../../domain/reading.js';
import { RECORD_FIELDS, recordColumns } from './columns.js';

export interface ExportedReading {
  readonly partition: string;
  readonly device: string | null;
  /** In milliseconds since 1970. */
  readonly time: number;
  readonly score: number | null;
  /** In observe-only mode, why the reading would have been rejected. */
  readonly flag: string | null;
  readonly values: Readonly<Record<string, Value>>;
}

export type ExportedVariable = Pick<Variable, 'name' | 'type'>;

export interface ExportColumn {
  readonly name: string;
  readonly type: 'time' | 'number' | 'boolean' | 'text';
  readonly read: (reading: ExportedReading) => Value;
}

/** Turns batches of readings into the pieces of a file. */
export type Format = (
  batches: AsyncIterable<ExportedReading[]>,
  columns: readonly ExportColumn[],
) => AsyncIterable<string | Uint8Array>;

const FIELD_TYPES = {
  time: 'time',
  device: 'text',
  partition: 'text',
  score: 'number',
  flag: 'text',
} as const;
const VARIABLE_TYPES = {
  numeric: 'number',
  counter: 'number',
  angle: 'number',
  binary: 'boolean',
  ordinal: 'text',
  nominal: 'text',
} as const;

/** Every format has the same flat columns: the record's own, then one for each variable. */
export function exportColumns(variables: readonly ExportedVariable[]): ExportColumn[] {
  const names = recordColumns(variables.map(({ name }) => name));
  return [
    ...RECORD_FIELDS.map((field): ExportColumn => ({
      name: names[field],
      type: FIELD_TYPES[field],
      read: (reading) => reading[field],
    })),
    ...variables.map(({ name, type }): ExportColumn => ({
      name,
      type: VARIABLE_TYPES[type],
      read: ({ values }) => (Object.hasOwn(values, name) ? values[name] : null),
    })),
  ];
}
