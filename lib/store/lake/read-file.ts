/** A Parquet file back to the rows as they arrived. */
import { gunzipSync } from 'node:zlib';
import { parquetMetadataAsync, parquetScan, type FileMetaData } from 'hyparquet';
import type { Tags } from '../../model/reading.js';
import { unitsFrom, withUnit } from '../../model/units/recorded.js';
import type { Value } from '../../model/values.js';
import { parseObject, unstamp } from '../../formats/encodings.js';
import {
  footerFormat,
  type Arrival,
  type Footer,
  type LakeFile,
  type Origin,
  type RowGroup,
} from './file.js';
import type { Row } from '../../model/row.js';
import { stemOf } from '../rows.js';
import { ROW_COLUMNS } from './columns.js';
import type { Lake } from './lake.js';
import type { ByteRange } from '../../aws/objects.js';
import { folders } from './paths.js';

/** The first request takes this much from a file's end: the footer, and the whole of a small file. */
const TAIL_BYTES = 256 * 1024;

const DECODING = {
  compressors: { GZIP: (bytes: Uint8Array) => gunzipSync(bytes) },
  parsers: { timestampFromMicroseconds: (micros: bigint) => Number(micros / 1000n) },
};

export interface OpenGroup extends RowGroup {
  read(): Promise<Row[]>;
  /** Each key that its rows are known by, for far less work than the rows themselves. */
  keys(): Promise<string[]>;
}

type ReadColumn = <Cell>(name: string) => Promise<ArrayLike<Cell>>;

/** The row groups that `isWanted`. Only those are fetched, and only when they are read. */
export async function openFile(
  { config, objects }: Lake,
  file: LakeFile,
  isWanted: (group: RowGroup) => boolean = () => true,
): Promise<OpenGroup[]> {
  const fetch = (range: ByteRange): Promise<Uint8Array> =>
    objects.get(folders.table(config) + file.path, range);
  const tail = new Span([Math.max(file.bytes - TAIL_BYTES, 0), file.bytes], fetch);
  const bufferOf = (...spans: Span[]): Parameters<typeof parquetMetadataAsync>[0] => ({
    byteLength: file.bytes,
    slice(start, end = file.bytes) {
      const span = spans.find((known) => known.has(start, end)) ?? new Span([start, end], fetch);
      return span.slice(start, end);
    },
  });
  const metadata = await parquetMetadataAsync(bufferOf(tail), { initialFetchSize: TAIL_BYTES });
  const stored = metadata.key_value_metadata?.find(({ key }) => key === 'weir')?.value ?? '';
  const footer = unstamp(footerFormat, parseObject(stored));

  let rowEnd = 0;
  return footer.groups.flatMap((group, i) => {
    const rows = { rowStart: rowEnd, rowEnd: (rowEnd += group.rows) };
    if (!isWanted(group)) return [];
    const open = async (): Promise<ReadColumn> => {
      const buffer = bufferOf(tail, new Span(bytesOfGroup(metadata, i), fetch));
      const scan = await parquetScan({
        file: buffer,
        metadata,
        useOffsetIndex: false,
        ...DECODING,
      });
      return <Cell>(column: string) =>
        scan.readColumn({ column, ...rows }) as Promise<ArrayLike<Cell>>;
    };
    return {
      ...group,
      read: async () => readRows(await open(), footer, file.partition),
      keys: async () => readKeys(await open()),
    };
  });
}

export async function readFile(lake: Lake, file: LakeFile): Promise<Row[]> {
  const groups = await openFile(lake, file);
  return (await Promise.all(groups.map((group) => group.read()))).flat();
}

/** Some of a file's bytes, which are fetched in one request when the first of them is needed. */
class Span {
  private bytes?: Promise<Uint8Array>;

  constructor(
    private readonly range: ByteRange,
    private readonly fetch: (range: ByteRange) => Promise<Uint8Array>,
  ) {}

  has(start: number, end: number): boolean {
    return start >= this.range[0] && end <= this.range[1];
  }

  async slice(start: number, end: number): Promise<ArrayBuffer> {
    const [offset] = this.range;
    const bytes = await (this.bytes ??= this.fetch(this.range));
    return new Uint8Array(bytes.subarray(start - offset, end - offset)).buffer;
  }
}

function bytesOfGroup({ row_groups: groups }: FileMetaData, index: number): ByteRange {
  const bounds = groups[index].columns.flatMap(({ meta_data: column }) => {
    const start = Number(column?.dictionary_page_offset ?? column?.data_page_offset);
    return [start, start + Number(column?.total_compressed_size)];
  });
  return [Math.min(...bounds), Math.max(...bounds)];
}

async function readKeys(read: ReadColumn): Promise<string[]> {
  const [known, migrated] = await Promise.all(
    ['weir_key', ROW_COLUMNS.key].map(async (name) =>
      Array.from(await read<string | null>(name)).filter((key) => key !== null),
    ),
  );
  return known.concat(migrated, migrated.map(stemOf));
}

async function readRows(
  read: ReadColumn,
  { variables }: Footer,
  partition: string,
): Promise<Row[]> {
  const [times, received, indexes] = await Promise.all(
    ['time', ROW_COLUMNS.receivedAt, ROW_COLUMNS.index].map(read<number>),
  );
  const [keys, origins] = await Promise.all(['weir_key', ROW_COLUMNS.origin].map(read<string>));
  const [devices, contentKeys, ids, tags, arrivals] = await Promise.all(
    ['device', ROW_COLUMNS.key, 'weir_id', 'weir_tags', ROW_COLUMNS.arrival].map(
      read<string | null>,
    ),
  );
  const scores = await read<number | null>('score');
  const cells = await Promise.all(variables.map(([, column]) => read<Value>(column)));
  const blank: Record<string, Value> = Object.fromEntries(variables.map(([name]) => [name, null]));
  const units = unitsFrom(variables.map(([name, , unit]) => [name, unit]));
  const [parseOrigin, parseTags] = [sharedParser<Origin>(), sharedParser<Tags>()];
  const parseArrival = sharedParser<Arrival>();

  return Array.from(times, (time, i) => {
    const values = { ...blank };
    for (let v = 0; v < variables.length; v++) values[variables[v][0]] = cells[v][i];
    const [topic, home, keptDays] = parseOrigin(origins[i]);
    const [contentKey, ownTags] = [contentKeys[i], tags[i]];
    const { findings, objection, originals } = parseArrival(arrivals[i] ?? '{}');
    const row: Row = {
      key: contentKey ?? keys[i],
      knownAs: contentKey === null ? undefined : keys[i],
      device: devices[i],
      time,
      receivedAt: received[i],
      index: indexes[i],
      topic,
      home,
      partition,
      id: ids[i] ?? undefined,
      tags: ownTags === null ? undefined : parseTags(ownTags),
      score: scores[i],
      values,
      units,
      findings,
      objection,
      keptDays: keptDays ?? undefined,
    };
    return originals ? withOriginals(row, originals) : row;
  });
}

function withOriginals(row: Row, originals: NonNullable<Arrival['originals']>): Row {
  return originals.reduce<Row>(
    (restored, [variable, value, unit]) => ({
      ...restored,
      values: { ...restored.values, [variable]: value },
      units: withUnit(restored, variable, unit ?? undefined),
    }),
    row,
  );
}

/** Parses each distinct text once. */
function sharedParser<T>(): (json: string) => T {
  const parsed = new Map<string, T>();
  return (json) => {
    if (!parsed.has(json)) parsed.set(json, JSON.parse(json) as T);
    return parsed.get(json) as T;
  };
}
