/** Rows to a Parquet file, which holds them both as they arrived and as they now stand. */
import { gzipSync } from 'node:zlib';
import { ByteWriter, ParquetWriter, type ColumnSource } from 'hyparquet-writer';
import { chunks } from '../../collections.js';
import { unitIn } from '../../model/units/recorded.js';
import { columnData, parquetSchema } from '../../ingest/files/write/parquet.js';
import type { ExportColumn } from '../../ingest/files/write/record.js';
import { stamp } from '../../formats/encodings.js';
import {
  footerFormat,
  type Arrival,
  type Footer,
  type LakeFile,
  type Origin,
  type RowGroup,
} from './file.js';
import type { Resolved } from '../../model/resolve.js';
import { inTimeOrder, valueIn, type Row } from '../../model/row.js';
import { addValue, emptyStats } from '../../model/tally/running-stats.js';
import type { VariableStats } from '../../model/tally/tally.js';
import { compareText } from '../../text.js';
import { rawReadingOf } from '../../model/stored-reading.js';
import { DAY, MINUTE } from '../../time.js';
import { columnSets, meaningsOf, OWN_COLUMNS, ROW_COLUMNS, type ColumnSet } from './columns.js';
import type { Schema } from './schema.js';
import { extentOf, rangeOf, summaryOf, type Range } from './summary.js';

/** A row group is the least that a reader fetches and decodes. */
const GROUP = { values: 50_000, leastRows: 1000, mostRows: 8000 };

/** Times and keys are mostly in order, so each is stored by how it differs from the one before. */
const ENCODINGS = new Map<string, ColumnSource['encoding']>([
  ['time', 'DELTA_BINARY_PACKED'],
  ['weir_key', 'DELTA_BYTE_ARRAY'],
]);

/** Backlogs and wrong clocks get files of their own, so that the others each cover a short time. */
const TIMELY = 15 * MINUTE;

export interface EncodedFile {
  readonly bytes: Uint8Array;
  readonly file: Omit<LakeFile, 'path' | 'spread'>;
}

export function isTimely({ time, receivedAt }: Row): boolean {
  return Math.abs(time - receivedAt) <= TIMELY;
}

/**
 * @param rows At least one, and all of one partition.
 * @param editsThrough The sequence that they were resolved at.
 */
export async function encodeFile(
  schema: Schema,
  rows: readonly Resolved[],
  editsThrough: number,
): Promise<EncodedFile> {
  const summary = summaryOf(rows, editsThrough);
  const shown = rows.toSorted(byDayAndDevice).map((row) => schema.show(row));
  const sets = columnSets(schema).filter(
    ({ tag }) => tag === undefined || summary.tags.includes(tag),
  );
  const columns = [...OWN_COLUMNS, ...sets.flatMap((set) => set.columns)];
  const groupRows = Math.floor(GROUP.values / schema.variables.length);
  const groups = chunks(shown, Math.min(Math.max(groupRows, GROUP.leastRows), GROUP.mostRows));

  const writer = new ByteWriter();
  const footer = JSON.stringify(stamp(footerFormat, footerOf(sets, groups)));
  const parquet = new ParquetWriter({
    writer,
    schema: parquetSchema([...columns, ...ARRIVAL_COLUMNS], 'MICROS'),
    codec: 'GZIP',
    compressors: { GZIP: (bytes) => gzipSync(bytes, { level: 3 }) },
    kvMetadata: [{ key: 'weir', value: footer }],
  });
  const ranged = ['score', ...sets.map((set) => set.columns[0].name)];
  const bounds = new Map(ranged.map((name) => [name, [] as number[]]));
  for (const group of groups) {
    const cells = columnData(columns, group.map(rawReadingOf), 'MICROS');
    for (const { name, data } of cells) bounds.get(name)?.push(...(rangeOf(data) ?? []));
    cells.push(...columnData(ARRIVAL_COLUMNS, group));
    const encoded = cells.map((column) => ({ ...column, encoding: ENCODINGS.get(column.name) }));
    await parquet.write({ columnData: encoded, rowGroupSize: group.length });
  }
  await parquet.finish();

  const bytes = writer.getBytes();
  const ranges = [...bounds].flatMap(([name, ends]) =>
    ends.length > 0 ? [[name, rangeOf(ends)]] : [],
  );
  const file = {
    ...summary,
    bytes: bytes.length,
    isTimely: isTimely(rows[0].row),
    meanings: meaningsOf(sets),
    ranges: Object.fromEntries(ranges) as Record<string, Range>,
    stats: statsOf(schema, shown),
  };
  return { bytes, file };
}

function statsOf({ variables }: Schema, shown: readonly Resolved[]): VariableStats[] {
  return variables.flatMap(({ name, unit }): VariableStats[] => {
    const stats = emptyStats();
    for (const { values } of shown) {
      const value = valueIn(values, name);
      if (typeof value === 'number') addValue(stats, value);
    }
    return stats.n > 0 ? [[name, { unit, ...stats }]] : [];
  });
}

/** One device's day is then a short read, and so is any range of days. */
function byDayAndDevice({ row: a }: Resolved, { row: b }: Resolved): number {
  return (
    Math.floor(a.time / DAY) - Math.floor(b.time / DAY) ||
    compareText(a.device ?? '', b.device ?? '') ||
    inTimeOrder(a, b)
  );
}

function footerOf(sets: readonly ColumnSet[], groups: readonly Resolved[][]): Footer {
  return {
    variables: sets.flatMap(({ variable, columns }) => {
      const raw = columns.find(({ holds }) => holds?.part === 'raw');
      return variable && raw && !variable.isApart
        ? [[variable.name, raw.name, variable.unit ?? null] as const]
        : [];
    }),
    groups: groups.map((rows): RowGroup => {
      const names = [...new Set(rows.map(({ row }) => row.device ?? ''))].sort();
      return { ...extentOf(rows), names: [names[0], names[names.length - 1]] };
    }),
  };
}

const ARRIVAL_COLUMNS: readonly ExportColumn<Resolved>[] = [
  { name: ROW_COLUMNS.receivedAt, type: 'number', read: ({ row }) => row.receivedAt },
  { name: ROW_COLUMNS.index, type: 'code', read: ({ row }) => row.index },
  { name: ROW_COLUMNS.key, type: 'text', read: ({ row }) => (row.knownAs ? row.key : null) },
  { name: ROW_COLUMNS.origin, type: 'text', read: originOf },
  { name: ROW_COLUMNS.arrival, type: 'text', read: arrivalOf },
];

function originOf({ row: { topic, home, keptDays } }: Resolved): string {
  return JSON.stringify([topic, home, keptDays ?? null] satisfies Origin);
}

function arrivalOf(shown: Resolved): string | null {
  const { row } = shown;
  const { findings, objection } = row;
  const originals =
    shown.raw === row.values && shown.units === row.units ? undefined : originalsOf(shown);
  if (!findings && !objection && !originals) return null;
  return JSON.stringify({ findings, objection, originals } satisfies Arrival);
}

function originalsOf(shown: Resolved): Arrival['originals'] {
  const { row } = shown;
  return Object.entries(row.values)
    .filter(
      ([name, value]) =>
        value !== valueIn(shown.raw, name) || unitIn(row, name) !== unitIn(shown, name),
    )
    .map(([name, value]) => [name, value, unitIn(row, name) ?? null]);
}
