/** Moves staged rows into the table, and brings its files up to date with edits, retention and the configuration. */
import { groupBy } from '../../collections.js';
import { DamagedRecordError } from '../../formats/format.js';
import { sum } from '../../maths/numbers.js';
import { CONFLICT, retryOnConflict } from '../../retry.js';
import { DAY } from '../../time.js';
import { extremesApart } from './extremes.js';
import type { LakeFile } from './file.js';
import type { Lake } from './lake.js';
import { getIfPresent } from '../../aws/objects.js';
import { baseName, folders, versionOf } from './paths.js';
import type { StagedBatch } from './staging.js';
import { isTidyingDue, tidy } from './tidy.js';
import { Transaction, type ChangeSender, type SourcedRows } from './transaction.js';
import { unsealed } from './unsealed.js';
import { LakeView } from './view.js';
import { isTimely } from './write-file.js';

/** A file is built in memory, so it is also bounded by its rows and their values. */
const FULL_FILE = { bytes: 16_000_000, rows: 200_000, values: 2_000_000 };

/** One seal takes at most this many staged batches, and a full file's rows of them. */
const MOST_BATCHES = 2000;

/** The small files of this many seals are merged at a time, so a row is rewritten only a few times on its way to a full one. */
const MERGED_SEALS = 16;

/** Other readers see a row for this long after it has expired, so that a file is rewritten only daily. */
const EXPIRY_GRACE = DAY;

export interface Sealing {
  readonly send: ChangeSender;
  /** Once it is false, the files that are not yet up to date are left for the next seal. */
  readonly hasTime: () => boolean;
}

export interface Sealed {
  /** Whether more is likely to be waiting. */
  readonly hasMore: boolean;
  /** Staged objects that no release can read, where they have been set aside. */
  readonly damaged: readonly string[];
}

/** Makes one commit, if there is anything to do. @returns undefined if another writer got in first. */
export async function sealOnce(
  lake: Lake,
  { send, hasTime }: Sealing,
): Promise<Sealed | undefined> {
  const view = await LakeView.openToWrite(lake, {
    batches: MOST_BATCHES,
    rows: fullRows(lake.converter.variables.length),
  });
  const transaction = new Transaction(view, send);
  const { taken, damaged, hasMore } = await addStaged(transaction);
  const outdated = transaction.untouched.filter((file) => !view.isCurrent(file, EXPIRY_GRACE));
  while (outdated.length > 0 && hasTime()) await transaction.replace(outdated.splice(-1));

  const table = await transaction.commit(isTidyingDue(view.table));
  if (!table) return undefined;
  await lake.objects.remove(taken);
  if (isTidyingDue(table)) await tidy(lake, table);
  return { hasMore: hasMore || outdated.length > 0, damaged: await setAside(lake, damaged) };
}

/** Seals until nothing is left to do, beside any other writer. */
export async function sealAll(lake: Lake, send: ChangeSender): Promise<void> {
  const retries = { attempts: 50, failure: 'Other seals kept changing the lake. Try again.' };
  const once = async (): Promise<Sealed | typeof CONFLICT> =>
    (await sealOnce(lake, { send, hasTime: () => true })) ?? CONFLICT;
  while ((await retryOnConflict(retries, once)).hasMore);
}

export function fullRows(variables: number): number {
  return Math.min(FULL_FILE.rows, Math.floor(FULL_FILE.values / variables));
}

async function addStaged(transaction: Transaction): Promise<Sealed & { taken: string[] }> {
  const { view } = transaction;
  const mostRows = fullRows(view.lake.converter.variables.length);
  const damaged = [...view.damaged];
  const batches: StagedBatch[] = [];
  for (const batch of view.staged) {
    const whole = readWhole(batch);
    if (whole) batches.push(whole);
    else damaged.push(batch.path);
  }

  const arrived: SourcedRows[] = [];
  for await (const some of unsealed(view, batches)) {
    for (const { batch: source, rows: fresh } of some) {
      for (const same of groupBy(fresh, isTimely).values()) arrived.push({ source, rows: same });
    }
  }
  const seriesOf = ({ source, rows: [first] }: SourcedRows): string =>
    `${isTimely(first)} ${source.partition}`;
  const split = extremesApart(
    view,
    arrived.flatMap(({ rows }) => rows),
  );
  for (const [series, arrivals] of groupBy(arrived, seriesOf)) {
    const before = view.files.filter((file) => `${file.isTimely} ${file.partition}` === series);
    const merged = filesToMerge(before, sum(arrivals.map(({ rows }) => rows.length)), mostRows);
    await transaction.replace(merged, arrivals, split);
  }
  const hasMore =
    sum(view.staged.map(({ rows }) => rows)) >= mostRows ||
    view.staged.length + view.damaged.length === MOST_BATCHES;
  return { taken: batches.map(({ path }) => path), damaged, hasMore };
}

/** Undefined if the batch is damaged. */
function readWhole(batch: StagedBatch): StagedBatch | undefined {
  try {
    const rows = batch.read();
    return { ...batch, read: () => rows };
  } catch (error) {
    if (error instanceof DamagedRecordError) return undefined;
    throw error;
  }
}

/**
 * The files that new rows take in: the longest run of the latest small ones in which the oldest is no
 * larger than all that it would join. A short run waits, unless it fills a file.
 *
 * @param files Oldest first.
 */
export function filesToMerge<File extends Pick<LakeFile, 'rows' | 'bytes' | 'path'>>(
  files: readonly File[],
  newRows: number,
  mostRows: number,
): File[] {
  const fullness = ({ rows, bytes }: File): number =>
    Math.max(rows / mostRows, bytes / FULL_FILE.bytes);
  const small = files.filter((file) => fullness(file) < 0.5);
  let [filled, merged] = [newRows / mostRows, 0];
  const seals = new Set<number>();
  for (const [i, file] of small.toReversed().entries()) {
    const isWorthIt = fullness(file) <= filled;
    filled += fullness(file);
    if (filled > 1) break;
    seals.add(versionOf(file.path));
    if (isWorthIt && (seals.size + 1 >= MERGED_SEALS || filled >= 0.5)) merged = i + 1;
  }
  return small.slice(small.length - merged);
}

async function setAside({ config, objects }: Lake, paths: readonly string[]): Promise<string[]> {
  const aside = paths.map((path) => folders.damaged(config) + baseName(path));
  for (const [i, path] of paths.entries()) {
    const bytes = await getIfPresent(objects, path);
    if (bytes) await objects.put(aside[i], bytes);
  }
  await objects.remove(paths);
  return aside;
}
