/** The lake of format 2: Parquet files by day and partition, manifests, and staged blocks. */
import { parquetMetadata, parquetReadObjects } from 'hyparquet';
import { take } from '../../collections.js';
import type { Mark } from '../../model/mark.js';
import type { Tags } from '../../model/reading.js';
import { unitsFrom } from '../../model/units/recorded.js';
import type { Value } from '../../model/values.js';
import { unpackJson, unstamp } from '../../formats/encodings.js';
import { timeOfKey } from '../../formats/keys.js';
import type { Objects } from '../../aws/objects.js';
import { UNMIGRATED } from '../lake/paths.js';
import { earlierStoreFormat } from '../../formats/blocks.js';
import { piecesOfBlock, type Piece } from './pieces.js';

/** Each has a folder for each device type. */
export const EARLIER_FOLDERS = ['tables/', 'catalog/', UNMIGRATED];

/** What a file's metadata lists. A variable has a column for each type and unit that it had. */
interface VariableColumn {
  readonly variable: string;
  readonly column: string;
  readonly unit?: string;
}

/** A released value that a manifest held until its reading came. */
interface EarlyRelease extends Pick<Piece['reading'], 'key' | 'device' | 'time' | 'marks'> {
  readonly variable: string;
  readonly value: Value;
  readonly unit?: string;
}

interface FileRow extends Pick<
  Piece['reading'],
  'time' | 'device' | 'partition' | 'score' | 'flag'
> {
  readonly weir_key: string;
  readonly weir_id: string | null;
  readonly weir_tags: string | null;
  readonly weir_marks: string | null;
}

export async function earlierPaths(objects: Objects): Promise<string[]> {
  return (await Promise.all(EARLIER_FOLDERS.map((folder) => take(objects.list(folder))))).flat();
}

/** A draft gives none: what it holds is still staged, or in a file. */
export async function piecesOfObject(objects: Objects, path: string): Promise<Piece[]> {
  const [folder, type, ...rest] = path.split('/');
  if (folder === 'pending' && rest[1] !== 'staged') return [];
  const bytes = await objects.get(path);
  if (folder === 'tables') return piecesOfFile(type, new Uint8Array(bytes).buffer);
  const record = unpackJson(bytes) as { early: EarlyRelease[] };
  if (folder === 'pending') return piecesOfBlock(type, unstamp(earlierStoreFormat, record).changes);

  return record.early.map(({ variable, value, unit, ...release }) => ({
    type,
    role: 'amendment',
    reading: {
      ...{ ...release, ...originIn(release.key), partition: rest[1], score: null, flag: null },
      values: { [variable]: value },
      units: unitsFrom([[variable, unit]]),
    },
  }));
}

async function piecesOfFile(type: string, file: ArrayBuffer): Promise<Piece[]> {
  const listed = parquetMetadata(file).key_value_metadata?.find(
    ({ key }) => key === 'weir.variables',
  );
  const columns = JSON.parse(listed?.value ?? '') as VariableColumn[];
  const rows = await parquetReadObjects({ file, parsers: { timestampFromMilliseconds: Number } });
  return (rows as (FileRow & Record<string, Value>)[]).map((row) => {
    const { time, device, partition, score, flag } = row;
    const { weir_key: key, weir_id: id, weir_tags: tags, weir_marks: marks } = row;
    const filled = columns.filter(({ column }) => row[column] !== null);
    const cells = [
      ...columns.map(({ variable }) => [variable, null]),
      ...filled.map((listed) => [listed.variable, row[listed.column]]),
    ];
    const reading = {
      ...{ key, time, device, partition, score, flag, id: id ?? undefined, ...originIn(key) },
      values: Object.fromEntries(cells) as Record<string, Value>,
      units: unitsFrom(filled.map(({ variable, unit }) => [variable, unit])),
      tags: tags === null ? undefined : (JSON.parse(tags) as Tags),
      marks: marks === null ? undefined : (JSON.parse(marks) as Mark[]),
    };
    return { type, role: 'stored', reading };
  });
}

/** A key started with the receive time, and ended with the reading's place in its block. */
function originIn(key: string): { receivedAt: number; index: number } {
  return { receivedAt: timeOfKey(key), index: Number(key.split('.').at(-1)) };
}
