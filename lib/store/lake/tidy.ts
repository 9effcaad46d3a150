/** Keeps a table's log short, and deletes the files that no query can still need. */
import { take } from '../../collections.js';
import { HOUR } from '../../time.js';
import type { Lake } from './lake.js';
import { neededPaths, writeCheckpoint, type Table } from './log.js';
import { folders, versionOf } from './paths.js';
import { remember } from './view.js';

/** A replaced file is kept for this long. Athena ends a query after half an hour, or at most four. */
const REPLACED_KEPT = 6 * HOUR;

const COMMITS_PER_CHECKPOINT = 10;

/** A table that has gone quiet is tidied too, once a replaced file has been kept for twice its time. */
export function isTidyingDue({ version, checkpoint, removed }: Table): boolean {
  return (
    version - checkpoint >= COMMITS_PER_CHECKPOINT ||
    removed.some(({ deletionTimestamp }) => deletionTimestamp < Date.now() - 2 * REPLACED_KEPT)
  );
}

/**
 * Deletes replaced files, and those of writers that lost or died. A file for a later version than
 * the table's may yet be committed, and stays.
 *
 * @param kept How long ago a file can have been replaced, and stay.
 */
export async function tidy(lake: Lake, table: Table, kept = REPLACED_KEPT): Promise<void> {
  const { config, objects } = lake;
  const folder = folders.table(config);
  const removed = table.removed.filter((file) => file.deletionTimestamp > Date.now() - kept);
  const needed = neededPaths({ ...table, removed });
  const isUnneeded = (path: string): boolean =>
    !path.startsWith(folders.log(config)) &&
    versionOf(path) <= table.version &&
    !needed.has(path.slice(folder.length));
  await objects.remove((await take(objects.list(folder))).filter(isUnneeded));
  remember(lake, await writeCheckpoint(lake, { ...table, removed }));
}
