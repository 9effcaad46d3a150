/** A checkpoint is the whole state of a table as one Parquet file of actions, so that no reader replays a long log. */
import { parquetReadObjects } from 'hyparquet';
import { parquetWriteBuffer, type SchemaElement } from 'hyparquet-writer';
import type { Action } from './actions.js';

type Field = (name: string) => SchemaElement[];

const primitive =
  (type: Omit<SchemaElement, 'name'>): Field =>
  (name) => [{ name, repetition_type: 'OPTIONAL', ...type }];
const text = primitive({ type: 'BYTE_ARRAY', converted_type: 'UTF8' });
const long = primitive({ type: 'INT64' });
const integer = primitive({ type: 'INT32' });
const boolean = primitive({ type: 'BOOLEAN' });

const struct =
  (fields: Record<string, Field>): Field =>
  (name) => [
    { name, repetition_type: 'OPTIONAL', num_children: Object.keys(fields).length },
    ...Object.entries(fields).flatMap(([child, field]) => field(child)),
  ];
const map: Field = (name) => [
  { name, repetition_type: 'OPTIONAL', num_children: 1, converted_type: 'MAP' },
  { name: 'key_value', repetition_type: 'REPEATED', num_children: 2 },
  { ...text('key')[0], repetition_type: 'REQUIRED' },
  ...text('value'),
];
const list: Field = (name) => [
  { name, repetition_type: 'OPTIONAL', num_children: 1, converted_type: 'LIST' },
  { name: 'list', repetition_type: 'REPEATED', num_children: 1 },
  ...text('element'),
];

const COLUMNS = {
  protocol: struct({ minReaderVersion: integer, minWriterVersion: integer }),
  metaData: struct({
    id: text,
    name: text,
    description: text,
    format: struct({ provider: text, options: map }),
    schemaString: text,
    partitionColumns: list,
    configuration: map,
    createdTime: long,
  }),
  add: struct({
    path: text,
    partitionValues: map,
    size: long,
    modificationTime: long,
    dataChange: boolean,
    stats: text,
    tags: map,
  }),
  remove: struct({ path: text, deletionTimestamp: long, dataChange: boolean }),
};

const LONGS = new Set(['size', 'modificationTime', 'deletionTimestamp', 'createdTime']);

export function encodeCheckpoint(actions: readonly Action[]): Uint8Array {
  const names = Object.keys(COLUMNS) as (keyof typeof COLUMNS)[];
  const [root, ...fields] = struct(COLUMNS)('checkpoint');
  const columnData = names.map((name) => ({
    name,
    data: actions.map((action) => withLongs(action[name], BigInt)),
  }));
  const schema = [{ name: root.name, num_children: root.num_children }, ...fields];
  return new Uint8Array(parquetWriteBuffer({ schema, columnData, statistics: false }));
}

export async function decodeCheckpoint(bytes: Uint8Array): Promise<Action[]> {
  const actions = (await parquetReadObjects({ file: new Uint8Array(bytes).buffer })) as Action[];
  return actions.map((action) => ({
    ...action,
    metaData: withLongs(action.metaData, Number),
    remove: withLongs(action.remove, Number),
  }));
}

function withLongs<T extends object>(
  fields: T | undefined,
  as: (long: number) => unknown,
): T | undefined {
  if (!fields) return undefined;
  const entries = Object.entries(fields) as [string, number][];
  return Object.fromEntries(
    entries.map(([name, value]) => [name, LONGS.has(name) ? as(value) : value]),
  ) as T;
}
