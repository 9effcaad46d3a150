/** Finds the staged rows that no file has. A reading can be staged any number of times, and is stored once. */
import { chunksBySize } from '../../collections.js';
import type { Row } from '../../model/row.js';
import { stemOf } from '../rows.js';
import { openFile } from './read-file.js';
import type { StagedBatch } from './staging.js';
import { mayHaveDevice, type Extent } from './summary.js';
import type { LakeView } from './view.js';
import { countUpTo } from '../../maths/numbers.js';

/** About this many staged rows are in memory at once. */
const ROWS_AT_ONCE = 50_000;

export interface UnsealedRows {
  readonly batch: StagedBatch;
  readonly rows: readonly Row[];
}

/** Gives some batches at a time. @param isWanted Spares the search for rows that do not matter. */
export async function* unsealed(
  view: LakeView,
  batches: readonly StagedBatch[],
  isWanted: (row: Row) => boolean = () => true,
): AsyncGenerator<UnsealedRows[]> {
  const seen = new Set<string>();
  const isFirst = (row: Row): boolean => {
    if (keysOfCopies(row).some((key) => seen.has(key))) return false;
    seen.add(row.key);
    if (row.knownAs) seen.add(row.knownAs).add(stemOf(row.key));
    return true;
  };
  for (const some of chunksBySize(batches, ({ rows }) => rows, { bytes: ROWS_AT_ONCE })) {
    const fresh = some.map((batch) => ({
      batch,
      rows: batch.read().filter(isWanted).filter(isFirst),
    }));
    const sealed = await sealedKeys(
      view,
      fresh.flatMap(({ rows }) => rows),
    );
    const isNew = (row: Row): boolean => !keysOfCopies(row).some((key) => sealed.has(key));
    yield fresh.map(({ batch, rows }) => ({ batch, rows: rows.filter(isNew) }));
  }
}

type Sought = Pick<Row, 'key' | 'knownAs' | 'device' | 'time'>;

/** Those of the readings that the lake has, sealed or staged. */
export async function storedOf<T extends Sought>(
  view: LakeView,
  rows: readonly T[],
): Promise<Set<T>> {
  const found = await sealedKeys(view, rows);
  for (const batch of view.staged.filter(mayHaveAnyOf(rows))) {
    for (const { key } of batch.read()) found.add(key);
  }
  return new Set(rows.filter((row) => keysOfCopies(row).some((key) => found.has(key))));
}

function keysOfCopies({ key, knownAs }: Sought): string[] {
  if (knownAs) return [key, knownAs];
  return key.includes('-') ? [key, stemOf(key)] : [key];
}

function mayHaveAnyOf(rows: readonly Sought[]): (extent: Extent) => boolean {
  const inOrder = rows.toSorted((a, b) => a.time - b.time);
  const times = inOrder.map(({ time }) => time);
  return ({ times: [first, last], devices }) => {
    for (let i = countUpTo(times, last) - 1; times[i] >= first; i--) {
      if (mayHaveDevice(devices, inOrder[i].device)) return true;
    }
    return false;
  };
}

/** Those of the rows' keys that are in a file of any partition, since a copy can be routed elsewhere. */
async function sealedKeys(
  { lake, files }: LakeView,
  rows: readonly Sought[],
): Promise<Set<string>> {
  const mayHaveAny = mayHaveAnyOf(rows);
  const sought = new Set(rows.flatMap(keysOfCopies));
  const found = new Set<string>();
  for (const file of files.filter(mayHaveAny)) {
    for (const group of await openFile(lake, file, mayHaveAny)) {
      for (const key of await group.keys()) if (sought.has(key)) found.add(key);
    }
  }
  return found;
}
