import { range, take } from '../collections.js';
import type { SnapshotHead } from '../model/snapshot-head.js';
import { WeirError } from '../errors.js';
import { pack, stamp, unpack, unstamp, type Packed } from '../formats/encodings.js';
import { headFormat, modelFormat, overviewFormat } from '../formats/index.js';
import { KEY_END } from '../formats/keys.js';
import { CONFLICT, retryOnConflict } from '../retry.js';
import type { Overview } from '../model/tally/overview.js';
import { RECORD_BYTES, type DataItem } from './items.js';
import { ifNextRevision, nextRevision, type Key, type Revised, type Table } from './table.js';

const PK = 'snapshot';
const HEAD: Key = { pk: PK, sk: 'head' };
const READ_ATTEMPTS = 3;

/** The large parts of a snapshot, which are read only when they are needed. */
export interface SnapshotBlobs {
  /** An encoded `Snapshot`. */
  readonly model?: Uint8Array;
  readonly overview?: Overview;
}

export type BlobName = keyof SnapshotBlobs;
export type SnapshotChange = Omit<SnapshotHead, 'revision' | BlobName> & SnapshotBlobs;

interface PartItem extends DataItem {
  /** How many parts the whole blob has. */
  readonly parts: number;
}

/**
 * The snapshot is a small head item that points at two immutable blobs: the model that gates judge
 * by, and the overview that operators see. A blob is split over as many items as it needs. Writing
 * the blobs and then swapping the head changes both at once, with no transaction.
 */
export class SnapshotTable {
  constructor(private readonly table: Table) {}

  async head(): Promise<SnapshotHead> {
    const item = await this.table.get(HEAD);
    return item ? unstamp(headFormat, item) : { revision: 0 };
  }

  /** Reads the head, and the blobs that `wanted` picks and that exist. */
  async read(
    wanted: (head: SnapshotHead) => readonly BlobName[],
  ): Promise<SnapshotBlobs & { head: SnapshotHead }> {
    for (let attempt = 0; attempt < READ_ATTEMPTS; attempt++) {
      const head = await this.head();
      const names = wanted(head).filter((name) => head[name] !== undefined);
      const blobs = await Promise.all(names.map((name) => this.readBlob(head[name] as string)));
      // A blob is gone only if the head has moved on since it was read.
      if (blobs.includes(undefined)) continue;
      const { model, overview } = Object.fromEntries(names.map((name, i) => [name, blobs[i]]));
      return {
        head,
        model: model && unpack(modelFormat, model),
        overview: overview && unpack(overviewFormat, overview),
      };
    }
    throw new WeirError('The snapshot cannot be read: its head points at parts that are missing.');
  }

  /** @returns The new head, or undefined if another writer got there first and nothing changed. */
  async commit(
    head: SnapshotHead,
    { model, overview, ...fields }: SnapshotChange,
  ): Promise<SnapshotHead | undefined> {
    const revised = nextRevision(head.revision);
    const next = { ...head, ...fields, ...revised };
    if (model) next.model = await this.writeBlob('model', revised, pack(modelFormat, model));
    if (overview) {
      next.overview = await this.writeBlob('overview', revised, pack(overviewFormat, overview));
    }
    const item = { ...stamp(headFormat, next), ...HEAD, ...revised };
    return (await this.table.put(item, ifNextRevision(item))) ? next : undefined;
  }

  /**
   * Changes the snapshot beside the exchange.
   *
   * @param change Gives nothing to change nothing. It is called again if another writer got in first.
   */
  update(
    blobs: readonly BlobName[],
    change: (stored: SnapshotBlobs) => SnapshotChange | undefined,
  ): Promise<void> {
    const failure = 'The exchange kept changing the snapshot. Try again.';
    return retryOnConflict({ failure }, async () => {
      const stored = await this.read(() => blobs);
      const changed = change(stored);
      if (!changed) return undefined;
      const head = await this.commit(stored.head, changed);
      return head ? undefined : CONFLICT;
    });
  }

  /** Deletes the blobs that are older than those of `head`, and so also what a writer left behind when it died or met a conflict. */
  async sweep(head: SnapshotHead): Promise<void> {
    for (const blob of [head.model, head.overview]) {
      if (blob === undefined) continue;
      const [name, revision] = blob.split('#');
      const between = [`${name}#`, `${name}#${revision}`] as const;
      await this.table.deleteAll(this.table.query({ pk: PK, between }));
    }
  }

  private async writeBlob(
    name: BlobName,
    { revision, writer }: Revised,
    { v, data }: Packed,
  ): Promise<string> {
    const blob = `${name}#${String(revision).padStart(12, '0')}#${writer}`;
    const parts = Math.ceil(data.length / RECORD_BYTES);
    await this.table.putMany<PartItem>(
      range(parts).map((i) => ({
        pk: PK,
        sk: `${blob}#${String(i).padStart(4, '0')}`,
        parts,
        v,
        data: data.subarray(i * RECORD_BYTES, (i + 1) * RECORD_BYTES),
      })),
    );
    return blob;
  }

  private async readBlob(blob: string): Promise<Packed | undefined> {
    const between = [blob, blob + KEY_END] as const;
    const items = await take(this.table.query<PartItem>({ pk: PK, between }));
    if (items.length === 0 || items.length !== items[0].parts) return undefined;
    return { v: items[0].v, data: Buffer.concat(items.map(({ data }) => data)) };
  }
}
