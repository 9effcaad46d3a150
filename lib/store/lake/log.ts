/**
 * A device type's Delta Lake table. Its log says which files make it up. A commit is one object that
 * is put only if absent, so it happens whole or not at all, and of two rival writers one loses.
 */
import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import { take } from '../../collections.js';
import { plainFormat, stamp, unstamp } from '../../formats/encodings.js';
import { editCountSchema, type EditCount } from '../../model/edit-counts.js';
import { addOf, fileOf, PROTOCOL, type Action, type Metadata, type Remove } from './actions.js';
import { decodeCheckpoint, encodeCheckpoint } from './checkpoint.js';
import type { LakeFile } from './file.js';
import type { Lake } from './lake.js';
import { getIfPresent } from '../../aws/objects.js';
import { folders, versionName, versionOf } from './paths.js';

/** Weir's own part of a commit. */
const commitFormat = plainFormat(
  'commit',
  z.object({ editCounts: z.array(editCountSchema).readonly() }),
);

/** At least this many of the latest commits stay in the log. */
const KEPT_COMMITS = 100;

/** A table at one version. */
export interface Table {
  /** -1 before the first commit. */
  readonly version: number;
  /** The version of the last checkpoint, or -1. */
  readonly checkpoint: number;
  readonly metadata?: Metadata;
  /** By path. */
  readonly files: ReadonlyMap<string, LakeFile>;
  /** Files that have been replaced, and that a query which began earlier may still need. */
  readonly removed: readonly Remove[];
  readonly editCounts: readonly EditCount[];
}

export interface Change extends Pick<Table, 'editCounts'> {
  readonly metadata: Metadata;
  readonly added: readonly LakeFile[];
  readonly removed: readonly LakeFile[];
}

const NO_TABLE: Table = {
  version: -1,
  checkpoint: -1,
  files: new Map(),
  removed: [],
  editCounts: [],
};

type Log = Pick<Lake, 'config' | 'objects'>;

/** @param known An earlier version, which spares reading what led up to it. */
export async function readTable(log: Log, known = NO_TABLE): Promise<Table> {
  const checkpoint = await lastCheckpoint(log);
  let table = { ...known, checkpoint };
  if (checkpoint > known.version) {
    const actions = await decodeCheckpoint(await log.objects.get(checkpointPath(log, checkpoint)));
    // The counts of edits are only in commits, so the checkpoint's own is read again.
    table = applied({ ...NO_TABLE, checkpoint }, checkpoint - 1, actions);
  }
  for (;;) {
    const bytes = await getIfPresent(log.objects, commitPath(log, table.version + 1));
    if (!bytes) return table;
    const lines = Buffer.from(bytes).toString().split('\n').filter(Boolean);
    const actions = lines.map((line) => JSON.parse(line) as Action);
    table = applied(table, table.version + 1, actions);
  }
}

/** @returns The new version, or undefined if another writer got in first. */
export async function commit(log: Log, table: Table, change: Change): Promise<Table | undefined> {
  const { metadata, added, removed, editCounts } = change;
  const [version, timestamp] = [table.version + 1, Date.now()];
  const actions: Action[] = [
    { commitInfo: { timestamp, txnId: randomUUID(), weir: stamp(commitFormat, { editCounts }) } },
    ...(version === 0 ? [{ protocol: PROTOCOL }] : []),
    ...(metadata.schemaString === table.metadata?.schemaString ? [] : [{ metaData: metadata }]),
    ...removed.map(({ path }) => ({
      remove: { path, deletionTimestamp: timestamp, dataChange: true },
    })),
    ...added.map((file) => ({ add: addOf(file) })),
  ];
  const path = commitPath(log, version);
  const bytes = Buffer.from(actions.map((action) => `${JSON.stringify(action)}\n`).join(''));
  // The SDK repeats a put whose answer was lost, and is then refused on account of its own first try.
  const isOurs =
    (await log.objects.putIfAbsent(path, bytes)) || bytes.equals(await log.objects.get(path));
  // A writer that stalled for long can find its version free only because the log has been trimmed.
  const isPast = (await lastCheckpoint(log)) >= version + KEPT_COMMITS;
  return isOurs && !isPast ? applied(table, version, actions) : undefined;
}

/** Writes a checkpoint, and deletes the commits and checkpoints that are long past. */
export async function writeCheckpoint(log: Log, table: Table): Promise<Table> {
  const { config, objects } = log;
  const { version } = table;
  const actions: Action[] = [
    { protocol: PROTOCOL },
    { metaData: table.metadata },
    ...[...table.files.values()].map((file) => ({ add: addOf(file) })),
    ...table.removed.map((remove) => ({ remove })),
  ];
  await objects.put(checkpointPath(log, version), encodeCheckpoint(actions));
  if ((await lastCheckpoint(log)) < version) {
    const pointer = JSON.stringify({ version, size: actions.length });
    await objects.put(pointerPath(log), Buffer.from(pointer));
  }

  const paths = await take(objects.list(folders.log(config)));
  const past = paths.findLast(
    (path) => path.endsWith('.parquet') && versionOf(path) <= version - KEPT_COMMITS,
  );
  if (past) await objects.remove(paths.filter((path) => versionOf(path) < versionOf(past)));
  return { ...table, checkpoint: version };
}

/** The paths of the table's files, and of the replaced ones that are still kept. */
export function neededPaths({ files, removed }: Table): Set<string> {
  return new Set([...files.keys(), ...removed.map(({ path }) => path)]);
}

function applied(table: Table, version: number, actions: readonly Action[]): Table {
  const files = new Map(table.files);
  const removed = new Map(table.removed.map((remove) => [remove.path, remove]));
  let { metadata, editCounts } = table;
  for (const { metaData, add, remove, commitInfo } of actions) {
    metadata = metaData ?? metadata;
    if (commitInfo) ({ editCounts } = unstamp(commitFormat, commitInfo.weir));
    if (add) files.set(add.path, fileOf(add));
    if (remove) {
      files.delete(remove.path);
      removed.set(remove.path, remove);
    }
  }
  return { ...table, version, metadata, files, removed: [...removed.values()], editCounts };
}

async function lastCheckpoint(log: Log): Promise<number> {
  const bytes = await getIfPresent(log.objects, pointerPath(log));
  return bytes ? (JSON.parse(Buffer.from(bytes).toString()) as { version: number }).version : -1;
}

function commitPath({ config }: Log, version: number): string {
  return `${folders.log(config)}${versionName(version)}.json`;
}

function checkpointPath({ config }: Log, version: number): string {
  return `${folders.log(config)}${versionName(version)}.checkpoint.parquet`;
}

function pointerPath({ config }: Log): string {
  return `${folders.log(config)}_last_checkpoint`;
}
