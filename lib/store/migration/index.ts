/**
 * Brings what formats 1 and 2 stored into the lake, while the stack runs. It copies everything, and
 * only then deletes the originals. Each reading is stored once, so it can be interrupted and repeated.
 */
import { pMapIterable } from 'p-map';
import { openLake } from '../lake/open.js';
import { typeStacks, type Stack } from '../stack.js';
import { groupBy } from '../../collections.js';
import { ExternalSort } from '../../ingest/files/external-sort.js';
import { Edits } from '../../model/edits.js';
import { resolve } from '../../model/resolve.js';
import { valueIn, type Row } from '../../model/row.js';
import { compareText } from '../../text.js';
import { modelReader } from '../model.js';
import { changeSender, livePartition } from '../store-messages.js';
import { getIfPresent, type Objects } from '../../aws/objects.js';
import { UNMIGRATED } from '../lake/paths.js';
import { sealAll } from '../lake/seal.js';
import { stage } from '../lake/staging.js';
import { rowsOf } from './assemble.js';
import { EARLIER_FOLDERS, earlierPaths, piecesOfObject } from './earlier-lake.js';
import { moveDevices, returnHeld } from './earlier-state.js';
import { EarlierTables } from './earlier-tables.js';
import type { Piece } from './pieces.js';

/** This many pieces are sorted in memory at once, and this many rows are sealed at once. */
const AT_ONCE = 100_000;

const FETCHES_AT_ONCE = { concurrency: 4 };

/** The key in the state table under which format 2 committed its seals. */
const EARLIER_COMMITS = 'lake';

/** Exists from the end of the copying to the end of the deleting, and holds the `Originals`. */
const COPIED = `${UNMIGRATED}copied.json`;

interface Originals {
  readonly table?: string;
  readonly paths: readonly string[];
}

export interface MigrateOptions {
  /** The table that the earlier release stored readings in. Default: the only one that can be this stack's. */
  readonly readingsTable?: string;
  readonly onProgress?: (rows: number) => void;
}

/** @returns How many readings it copied, rejected ones too. */
export async function migrate(
  stack: Stack,
  { readingsTable: named, onProgress }: MigrateOptions = {},
): Promise<number> {
  const lakes = await Promise.all(typeStacks(stack).map(openLake));
  const [{ objects }] = lakes;
  const tables = new EarlierTables(stack);
  const interrupted = await getIfPresent(objects, COPIED);
  if (interrupted) {
    const originals = JSON.parse(Buffer.from(interrupted).toString()) as Originals;
    await deleteOriginals(stack, objects, originals);
    return migrate(stack, { onProgress });
  }

  for (const view of typeStacks(stack)) {
    await moveDevices(view, tables);
    await returnHeld(view);
  }
  const isDue = lakes.some(({ isUnmigrated }) => isUnmigrated);
  const table = await tables.findReadings(named, isDue);
  const paths = await earlierPaths(objects);
  async function* pieces(): AsyncGenerator<Piece[]> {
    yield* tables.pieces(table);
    yield* pMapIterable(paths, (path) => piecesOfObject(objects, path), FETCHES_AT_ONCE);
  }
  let copied = 0;
  for await (const [type, rows] of rowsByType(pieces())) {
    await store(stack, objects, type, rows);
    copied += rows.length;
    onProgress?.(copied);
  }
  await objects.put(COPIED, Buffer.from(JSON.stringify({ table, paths })));
  await deleteOriginals(stack, objects, { table, paths });
  return copied;
}

/** Readers are let in last, so that no copy of a device's readings can outlive its erasure. */
async function deleteOriginals(
  stack: Stack,
  objects: Objects,
  { table, paths }: Originals,
): Promise<void> {
  const tables = new EarlierTables(stack);
  await tables.clearQuarantine();
  await objects.remove(paths);
  for (const folder of EARLIER_FOLDERS) await objects.purge(folder);
  if (table !== undefined) await tables.delete(table);
  for (const view of typeStacks(stack)) {
    const { state } = view.tables;
    await state.deleteAll(state.query({ pk: EARLIER_COMMITS }));
    await view.snapshots.update(['overview'], ({ overview }) =>
      overview?.isUnmigrated ? { overview: { ...overview, isUnmigrated: undefined } } : undefined,
    );
  }
  await objects.remove([COPIED]);
}

/** Sorting by key brings each reading's pieces together, and the readings into the order of their arrival. */
async function* rowsByType(
  sources: AsyncIterable<Piece[]>,
): AsyncGenerator<[type: string, rows: Row[]]> {
  const compare = (a: Piece, b: Piece): number =>
    compareText(a.type, b.type) || compareText(a.reading.key, b.reading.key);
  const sort = new ExternalSort(compare, AT_ONCE);
  try {
    for await (const some of sources) for (const piece of some) sort.add(piece);
    const [same, rows]: [Piece[], Row[]] = [[], []];
    for (const next of sort.sorted()) {
      const first = same.at(0);
      if (first && compare(first, next) !== 0) {
        rows.push(...rowsOf(same.splice(0)));
        if (rows.length >= AT_ONCE || next.type !== first.type) yield [first.type, rows.splice(0)];
      }
      same.push(next);
    }
    if (same.length > 0) yield [same[0].type, [...rows, ...rowsOf(same)]];
  } finally {
    sort.clear();
  }
}

/** The rows of a device type that has been removed stay staged, for its return. */
async function store(
  stack: Stack,
  objects: Objects,
  type: string,
  rows: readonly Row[],
): Promise<void> {
  const view = typeStacks(stack).find(({ config }) => config.type === type);
  const routed = view ? await withPartitions(view, rows) : rows;
  const none = new Edits();
  for (const same of groupBy(routed, ({ partition }) => partition).values()) {
    const resolved = same.map((row) => resolve(row, none));
    await stage(objects, type, resolved, none.through);
  }
  if (view) await sealAll(await openLake(view), changeSender(view));
}

/** A rejected reading had no partition, and no retention period for after its release. */
async function withPartitions(view: Stack, rows: readonly Row[]): Promise<Row[]> {
  const { config } = view;
  const { gate } = await modelReader(view)();
  return rows.map((row) => {
    if (!row.objection?.rejects) return row;
    const values = config.variables.map(({ name }) => valueIn(row.values, name));
    return {
      ...row,
      keptDays: config.weir.retention.readingsDays,
      partition: gate?.route({ ...row, values }, row.home) ?? livePartition(config, row.partition),
    };
  });
}
