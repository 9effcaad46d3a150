import type { Variable } from '../../../config/variables.js';
import type { Mark } from '../../../model/mark.js';
import type { Value, Tags } from '../../../model/reading.js';
import { valueIn } from '../../../model/row.js';
import { QARTOD } from '../qartod.js';
import { columnNamer, RECORD_FIELDS, recordColumns, TAG_PREFIX } from './columns.js';

export interface ExportedReading {
  readonly partition: string;
  readonly device: string | null;
  /** In milliseconds since 1970. Only a replayed file can lack it. */
  readonly time: number | null;
  readonly score: number | null;
  /** Why the reading was rejected, or would have been but for observe-only mode. */
  readonly flag: string | null;
  readonly values: Readonly<Record<string, Value>>;
  readonly marks?: readonly Mark[];
  readonly corrected?: readonly string[];
  readonly tags?: Tags;
  /** The values as they arrived. Only a raw export needs them. */
  readonly raw?: Readonly<Record<string, Value>>;
  readonly rejected?: boolean;
}

type ExportedVariable = Pick<Variable, 'name' | 'type'> &
  Partial<Pick<Variable, 'weight'>> & { readonly unit?: string };

/** What an export has columns for. */
export interface ExportSchema {
  readonly variables: readonly ExportedVariable[];
  /** The names of the tags. */
  readonly tags?: readonly string[];
  /** Whether each variable has columns for its raw value, and for why the clean one differs. */
  readonly raw?: boolean;
}

export interface ExportColumn<Reading = ExportedReading> {
  readonly name: string;
  readonly type: 'time' | 'number' | 'code' | 'boolean' | 'text';
  readonly read: (reading: Reading) => Value;
  /** What it is about, whatever it is called. */
  readonly holds?: { readonly part: ColumnPart; readonly name: string };
}

export type ColumnPart =
  | ('field' | 'tag' | keyof VariableNames)
  | ('mean' | 'sum' | 'increase' | 'direction' | 'share' | 'commonest')
  | ('min' | 'max' | 'count' | 'coverage' | 'estimate' | 'error');

/** Rows of any kind, with the columns that can read them. */
export interface Table {
  readonly rows: AsyncIterable<never>;
  readonly columns: readonly ExportColumn<never>[];
}

/** The names of one variable's columns. */
interface VariableNames {
  readonly value: string;
  readonly quality: string;
  readonly raw?: string;
  readonly reason?: string;
}

/** Turns batches of rows into the pieces of a file. @param metadata For a format that has room for it. */
export type Format = <Row>(
  batches: AsyncIterable<Row[]>,
  columns: readonly ExportColumn<Row>[],
  metadata?: string,
) => AsyncIterable<string | Uint8Array>;

const FIELD_TYPES = {
  time: 'time',
  device: 'text',
  partition: 'text',
  score: 'number',
  flag: 'text',
} as const;
export const VARIABLE_TYPES = {
  numeric: 'number',
  counter: 'number',
  angle: 'number',
  binary: 'boolean',
  ordinal: 'text',
  nominal: 'text',
} as const;

/** Every format has the same flat columns: the record's own, the tags, then each variable's. */
export function exportColumns({ variables, tags = [], raw }: ExportSchema): ExportColumn[] {
  const variableNames = variables.map(({ name }) => name);
  const names = recordColumns(variableNames);
  const distinct = columnNamer([...variableNames, ...Object.values(names)]);
  return [
    ...RECORD_FIELDS.map((field) => fieldColumn(field, names[field])),
    ...tags.map((tag) => tagColumn(tag, distinct(tag, TAG_PREFIX))),
    ...variables.flatMap((variable) => {
      const { name } = variable;
      const always = { value: name, quality: distinct(`${name}_quality`) };
      const more = raw && { raw: distinct(`${name}_raw`), reason: distinct(`${name}_reason`) };
      return variableColumns(variable, { ...always, ...more });
    }),
  ];
}

/** A rejected reading is in no partition. */
export function fieldColumn(field: (typeof RECORD_FIELDS)[number], name: string): ExportColumn {
  const read: ExportColumn['read'] =
    field === 'partition' ? (own) => (own.rejected ? null : own.partition) : (own) => own[field];
  return { name, type: FIELD_TYPES[field], read, holds: { part: 'field', name: field } };
}

export function tagColumn(tag: string, name: string): ExportColumn<Pick<ExportedReading, 'tags'>> {
  return {
    name,
    type: 'text',
    read: ({ tags }) => valueIn(tags, tag),
    holds: { part: 'tag', name: tag },
  };
}

export function variableColumns(
  { name, type, weight }: ExportedVariable,
  names: VariableNames,
): ExportColumn[] {
  const markIn = ({ marks }: ExportedReading): Mark | undefined =>
    marks?.find(({ variable }) => variable === name);
  const qualityOf = (reading: ExportedReading): number => {
    const mark = markIn(reading);
    if (valueIn(reading.values, name) === null && !mark?.withheld) return QARTOD.missing;
    return QARTOD[mark?.quality ?? (weight === 0 ? 'notJudged' : 'good')];
  };
  const reasonOf = (reading: ExportedReading): Value =>
    markIn(reading)?.reason ?? (reading.corrected?.includes(name) ? 'corrected' : null);
  const column = (
    part: keyof VariableNames,
    own: ExportColumn['type'],
    read: ExportColumn['read'],
  ): ExportColumn[] =>
    names[part] === undefined
      ? []
      : [{ name: names[part], type: own, read, holds: { part, name } }];
  return [
    ...column('value', VARIABLE_TYPES[type], ({ values }) => valueIn(values, name)),
    ...column('quality', 'code', qualityOf),
    ...column('raw', VARIABLE_TYPES[type], ({ raw }) => valueIn(raw, name)),
    ...column('reason', 'text', reasonOf),
  ];
}
