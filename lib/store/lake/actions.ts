/** The entries of a Delta Lake log, as its protocol defines them, and as far as Weir uses them. */
import { randomUUID } from 'node:crypto';
import { parseObject, stamp, unstamp } from '../../formats/encodings.js';
import { fileFormat, type LakeFile } from './file.js';
import { iso } from '../../time.js';
import { OWN_COLUMNS, type ColumnSet, type LakeColumn } from './columns.js';
import { PARTITION_COLUMN } from './paths.js';

/** Each action has one of these. */
export interface Action {
  readonly protocol?: typeof PROTOCOL;
  readonly metaData?: Metadata;
  readonly add?: Add;
  readonly remove?: Remove;
  readonly commitInfo?: {
    readonly timestamp: number;
    readonly txnId: string;
    readonly weir: object;
  };
}

/** The lowest versions, which every reader supports. */
export const PROTOCOL = { minReaderVersion: 1, minWriterVersion: 2 };

export interface Metadata {
  readonly id: string;
  readonly format: { readonly provider: 'parquet'; readonly options: object };
  readonly schemaString: string;
  readonly partitionColumns: readonly string[];
  readonly configuration: object;
  readonly createdTime: number;
}

interface Add {
  readonly path: string;
  readonly partitionValues: Readonly<Record<string, string>>;
  readonly size: number;
  readonly modificationTime: number;
  readonly dataChange: boolean;
  /** JSON, by which other readers skip the file. */
  readonly stats: string;
  /** JSON, which Weir reads. */
  readonly tags: { readonly weir: string };
}

export interface Remove {
  readonly path: string;
  readonly deletionTimestamp: number;
  readonly dataChange: boolean;
}

const TYPES: Record<LakeColumn['type'], string> = {
  time: 'timestamp',
  number: 'double',
  code: 'integer',
  boolean: 'boolean',
  text: 'string',
};

/** Statistics can name no time outside the years 1 to 9999. */
const NAMED_TIMES = [Date.parse('0001-01-01'), Date.parse('9999-12-31')];

export function metadataOf(sets: readonly ColumnSet[], before?: Metadata): Metadata {
  const columns = [
    ...OWN_COLUMNS,
    ...sets.flatMap((set) => set.columns),
    { name: PARTITION_COLUMN, type: 'text' } as const,
  ];
  const fields = columns.map(({ name, type }) => ({
    name,
    type: TYPES[type],
    nullable: true,
    metadata: {},
  }));
  return {
    id: before?.id ?? randomUUID(),
    createdTime: before?.createdTime ?? Date.now(),
    format: { provider: 'parquet', options: {} },
    schemaString: JSON.stringify({ type: 'struct', fields }),
    partitionColumns: [PARTITION_COLUMN],
    configuration: {},
  };
}

export function addOf(file: LakeFile): Add {
  const { path, partition, bytes, rows, times, received, ranges } = file;
  const isNamed = times[0] >= NAMED_TIMES[0] && times[1] < NAMED_TIMES[1];
  const ends = (end: 0 | 1): object => ({
    ...(isNamed && { time: iso(times[end]), lake_day: iso(times[end]).slice(0, 10) }),
    ...Object.fromEntries(Object.entries(ranges).map(([name, range]) => [name, range[end]])),
  });
  return {
    path,
    partitionValues: { [PARTITION_COLUMN]: partition },
    size: bytes,
    modificationTime: Math.floor(received[1]),
    dataChange: true,
    stats: JSON.stringify({
      numRecords: rows,
      minValues: ends(0),
      maxValues: ends(1),
      nullCount: {},
    }),
    tags: { weir: JSON.stringify(stamp(fileFormat, file)) },
  };
}

/** @throws DamagedRecordError if another program added the file. */
export function fileOf({ tags }: Partial<Add>): LakeFile {
  return unstamp(fileFormat, parseObject(tags?.weir ?? ''));
}
