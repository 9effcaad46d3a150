import { range, take } from '../collections.js';
import { WeirError } from '../errors.js';
import { KEY_END, uniqueId } from './format.js';
import { DYNAMODB } from './service-limits.js';
import { ifNextRevision, type Key, type Revised, type Table } from './table.js';

/**
 * The snapshot is a small head item that points at two immutable blobs: the model that gates judge
 * by, and the overview that operators see. A blob is split over as many items as it needs. Writing
 * the blobs and then swapping the head changes both at once, with no transaction.
 */

const PK = 'snapshot';
const HEAD: Key = { pk: PK, sk: 'head' };
const PART_BYTES = DYNAMODB.itemBytes - 4096;
const READ_ATTEMPTS = 3;

export type BlobName = 'model' | 'overview';

export interface SnapshotHead extends Partial<Record<BlobName, string>> {
  /** 0 before anything has been written. */
  readonly revision: number;
  /** When an exchange last ran. */
  readonly exchangedAt?: number;
  /** During the warm-up, how many readings are held. */
  readonly held?: number;
  /** Publications up to this one made the first model, so they are not learned again. */
  readonly fittedThrough?: string;
}

export type SnapshotChange = Omit<SnapshotHead, 'revision' | BlobName> &
  Partial<Record<BlobName, Uint8Array>>;

interface PartItem extends Key {
  readonly parts: number;
  readonly data: Uint8Array;
}

export async function readSnapshotHead(table: Table): Promise<SnapshotHead> {
  return (await table.get<SnapshotHead & Key>(HEAD)) ?? { revision: 0 };
}

/** Reads the head, and the blobs that `wanted` picks and that exist. */
export async function readSnapshot(
  table: Table,
  wanted: (head: SnapshotHead) => readonly BlobName[],
): Promise<{ head: SnapshotHead } & Partial<Record<BlobName, Uint8Array>>> {
  for (let attempt = 0; attempt < READ_ATTEMPTS; attempt++) {
    const head = await readSnapshotHead(table);
    const names = wanted(head).filter((name) => head[name] !== undefined);
    const blobs = await Promise.all(names.map((name) => readBlob(table, head[name] as string)));
    // A blob is gone only if the head has moved on since it was read.
    if (blobs.includes(undefined)) continue;
    return { head, ...Object.fromEntries(names.map((name, i) => [name, blobs[i]])) };
  }
  throw new WeirError('The snapshot cannot be read: its head points at parts that are missing.');
}

/** @returns The new head, or undefined if another writer got there first and nothing changed. */
export async function commitSnapshot(
  table: Table,
  head: SnapshotHead,
  { model, overview, ...fields }: SnapshotChange,
): Promise<SnapshotHead | undefined> {
  const revised: Revised = { revision: head.revision + 1, writer: uniqueId() };
  const next = {
    ...head,
    ...fields,
    ...HEAD,
    ...revised,
    model: model ? await writeBlob(table, 'model', revised, model) : head.model,
    overview: overview ? await writeBlob(table, 'overview', revised, overview) : head.overview,
  };
  return (await table.put(next, ifNextRevision(next))) ? next : undefined;
}

/**
 * Deletes the blobs that are older than those of `head`. That takes in whatever a writer left
 * when it died or lost a race, and nothing that a later head can point at.
 */
export async function sweepSnapshots(table: Table, head: SnapshotHead): Promise<void> {
  for (const blob of [head.model, head.overview]) {
    if (blob === undefined) continue;
    const [name, revision] = blob.split('#');
    const between = [`${name}#`, `${name}#${revision}`] as const;
    await table.deleteMany(await take(table.query({ pk: PK, between })));
  }
}

async function writeBlob(
  table: Table,
  name: BlobName,
  { revision, writer }: Revised,
  bytes: Uint8Array,
): Promise<string> {
  const blob = `${name}#${String(revision).padStart(12, '0')}#${writer}`;
  const parts = Math.ceil(bytes.length / PART_BYTES);
  await table.putMany<PartItem>(
    range(parts).map((i) => ({
      pk: PK,
      sk: `${blob}#${String(i).padStart(4, '0')}`,
      parts,
      data: bytes.subarray(i * PART_BYTES, (i + 1) * PART_BYTES),
    })),
  );
  return blob;
}

async function readBlob(table: Table, blob: string): Promise<Uint8Array | undefined> {
  const items = await take(table.query<PartItem>({ pk: PK, between: [blob, blob + KEY_END] }));
  const whole = items.length > 0 && items.length === items[0].parts;
  return whole ? Buffer.concat(items.map(({ data }) => data)) : undefined;
}
