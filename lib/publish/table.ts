/** The table that `weir export`, `weir replay --out` and `tabulate` give: readings or intervals, with or without estimates. */
import { groupOf, type Group } from '../config/groups.js';
import type { Variable } from '../config/variables.js';
import { UsageError } from '../errors.js';
import { list, type Notify } from '../ingest/files/read/notes.js';
import { columnNamer, recordColumns, TAG_PREFIX } from '../ingest/files/write/columns.js';
import {
  exportColumns,
  tagColumn,
  VARIABLE_TYPES,
  type ColumnPart,
  type ExportColumn,
  type ExportedReading,
  type ExportSchema,
  type Table,
} from '../ingest/files/write/record.js';
import type { Value } from '../model/values.js';
import { holdsNumbers } from '../config/kinds.js';
import { parseDuration } from '../time.js';
import { aggregate, type IntervalRow } from './aggregate.js';
import { fill, type Fillable, type Filled } from './fill.js';
import { intervalsOf } from './intervals.js';
import { figureOf } from './summary.js';

export interface TableOptions {
  /** A row for each device and interval, such as `1h`, `1d` or `1mo`. */
  readonly every?: string;
  /** Whose clocks the intervals follow. Default: UTC. */
  readonly timeZone?: string;
  /** The variables whose intervals have their sum, in place of their mean. */
  readonly sum?: readonly string[];
  /** The variables that are reported on change, and no others. Default: it is found from their times. */
  readonly onChange?: readonly string[];
  /** Adds estimates in gaps up to this long, such as `6h`. */
  readonly fill?: string;
  readonly raw?: boolean;
  readonly onNote?: Notify;
}

export interface TableSchema extends Omit<ExportSchema, 'raw'> {
  /** The configuration whose `min` and `max` hold for the estimates. */
  readonly limits?: { readonly variables: readonly Variable[]; readonly groups?: readonly Group[] };
}

/** Checks what can be checked before the variables are known. @throws UsageError */
export function checkTableOptions(options: TableOptions): void {
  const { every, timeZone, sum, onChange, fill: longest, raw } = options;
  if (every !== undefined) intervalsOf(every, timeZone);
  else if (sum ?? onChange)
    throw new UsageError(
      `${sum ? '--sum' : '--on-change'} is about intervals, so it needs --every.`,
    );
  if (every !== undefined && raw)
    throw new UsageError(
      'Intervals are made from the clean values, so --every cannot go with --raw.',
    );
  if (longest !== undefined && !parseDuration(longest))
    throw new UsageError(`"${longest}" is no length of time. Give one such as 30m, 6h or 7d.`);
}

/** @param readings In time order. @throws UsageError */
export function tableOf(
  readings: AsyncIterable<ExportedReading>,
  schema: TableSchema,
  options: TableOptions,
): Table {
  checkTableOptions(options);
  const { every, raw } = options;
  if (every !== undefined)
    return withEstimates(intervalTable(readings, schema, every, options), schema, options);
  const columns = exportColumns({ ...schema, raw });
  return withEstimates({ rows: readings, columns }, schema, options);
}

/** The rows that a file would have, each by its columns' names, with times in milliseconds since 1970. */
export async function* tabulate(
  readings: AsyncIterable<ExportedReading>,
  config: NonNullable<TableSchema['limits']>,
  options: TableOptions = {},
): AsyncGenerator<Record<string, Value>> {
  const schema = { variables: config.variables, limits: config };
  const { rows, columns } = tableOf(readings, schema, options);
  for await (const row of rows)
    yield Object.fromEntries(columns.map(({ name, read }) => [name, read(row)]));
}

interface Typed<Row> {
  readonly rows: AsyncIterable<Row>;
  readonly columns: readonly ExportColumn<Row>[];
}

const EXTREMES = ['min', 'max'] as const;
const COUNTS = ['count', 'coverage'] as const;

function column<Row>(
  name: string,
  type: ExportColumn['type'],
  [part, subject]: [ColumnPart, string],
  read: (row: Row) => Value,
): ExportColumn<Row> {
  return { name, type, read, holds: { part, name: subject } };
}

function intervalTable(
  readings: AsyncIterable<ExportedReading>,
  schema: TableSchema,
  every: string,
  options: TableOptions,
): Typed<IntervalRow> {
  const { sum = [], onChange, onNote } = options;
  const names = schema.variables.map(({ name }) => name);
  for (const name of [...sum, ...(onChange ?? [])])
    if (!names.includes(name))
      throw new UsageError(`"${name}" is not among the variables, which are ${names.join(', ')}.`);
  const variables = schema.variables.map(({ name, type }) => {
    if (sum.includes(name) && VARIABLE_TYPES[type] === 'text')
      throw new UsageError(`${name} is text, and cannot be summed.`);
    return {
      name,
      figure: figureOf({ type }, sum.includes(name)),
      isOnChange: onChange?.includes(name),
    };
  });
  const rows = aggregate(readings, {
    intervals: intervalsOf(every, options.timeZone),
    variables,
    onChangeFound: (found) =>
      onNote?.(
        `Some devices seem to report ${list(found)} on change, so those are weighted by time. --on-change overrules that.`,
      ),
  });

  const fields = recordColumns(names);
  const distinct = columnNamer([...names, fields.time, fields.device]);
  const columns = [
    column<IntervalRow>(fields.time, 'time', ['field', 'start'], ({ time }) => time),
    column<IntervalRow>(fields.device, 'text', ['field', 'device'], ({ device }) => device),
    ...(schema.tags ?? []).map((tag) => tagColumn(tag, distinct(tag, TAG_PREFIX))),
  ];
  for (const [v, { name, figure }] of variables.entries()) {
    const isText = figure === 'commonest';
    const type = isText ? 'text' : 'number';
    columns.push(column(name, type, [figure, name], (row: IntervalRow) => row.summaries[v].figure));
    for (const part of isText ? COUNTS : [...EXTREMES, ...COUNTS]) {
      const read = ({ summaries }: IntervalRow): Value => summaries[v][part];
      const own = distinct(`${name}_${part}`);
      columns.push(column(own, part === 'count' ? 'code' : 'number', [part, name], read));
    }
  }
  return { rows, columns };
}

/** An increase is not among them, since what a gap lacks is in the interval after it. */
const FILLED = ['value', 'mean', 'sum', 'direction'];

function withEstimates<Row extends Fillable>(
  table: Typed<Row>,
  { variables, limits }: TableSchema,
  options: TableOptions,
): Table {
  const filled = table.columns.filter(
    ({ type, holds }) => type === 'number' && FILLED.includes(holds?.part ?? ''),
  );
  if (options.fill === undefined || filled.length === 0) return table as Table;
  const rows = fill(table.rows, {
    longest: parseDuration(options.fill) as number,
    variables: filled.map(({ name, read, holds }) => ({
      type: variables.find((own) => own.name === name)?.type ?? 'numeric',
      read,
      limitsOf(row) {
        const own =
          limits && (groupOf(limits, row) ?? limits).variables.find((other) => other.name === name);
        return own && holdsNumbers(own) && holds?.part !== 'sum' ? own : {};
      },
    })),
  });

  const distinct = columnNamer(table.columns.map(({ name }) => name));
  const columns: ExportColumn<Filled<Row>>[] = [...table.columns];
  for (const [v, { name }] of filled.entries()) {
    const added = (['estimate', 'error'] as const).map((part, i) => {
      const read = ({ estimates }: Filled<Row>): Value => estimates?.[v]?.[i] ?? null;
      return column(distinct(`${name}_${part}`), 'number', [part, name], read);
    });
    const last = columns.findLastIndex(
      ({ holds }) => holds?.name === name && holds.part !== 'tag' && holds.part !== 'field',
    );
    columns.splice(last + 1, 0, ...added);
  }
  return { rows, columns } as Table;
}
