/** A device type's shards. Each has a checkpoint in S3 and a line in the directory, and splits in two when it grows large. */
import type { Config } from '../../config/config.js';
import type { DirectoryTable, Listing } from '../../aws/directory.js';
import type { Services } from '../../aws/services.js';
import { parseCheckpoint, writeCheckpoint } from './formats/index.js';
import { CONFLICT, retryOnConflict } from '../../retry.js';
import { folders } from '../lake/paths.js';
import { EMPTY_CHECKPOINT, EMPTY_OUTBOX, listingOf, type Checkpoint } from './checkpoint.js';
import { sendOutbox } from './outbox.js';
import { keeping } from './packing.js';
import { addressOf, addressOfItem, MOST_BITS, WHOLE } from './parcel.js';

/**
 * A checkpoint is written whole for each step, so a shard splits once its devices take this much. Writing
 * that takes less of a function's time than S3 charges for the request, so smaller shards would cost more.
 */
const MOST_DEVICE_BYTES = 4_000_000;

/** How many checkpoints a process keeps in memory. */
const REMEMBERED = 8;

const RETRIES = { attempts: 20, failure: "Others kept writing a shard's checkpoint. Try again." };

export interface ShardServices extends Services {
  readonly directory: DirectoryTable;
}

/** Gives the fields to change, or nothing to write nothing. It is called again if another writer got in first. */
export type Change = (
  checkpoint: Checkpoint,
  shard: string,
) => Promise<Partial<Checkpoint> | undefined>;

interface Loaded {
  readonly checkpoint: Checkpoint;
  readonly tag?: string;
}

export class Shards {
  private readonly remembered = new Map<string, Loaded>();

  constructor(private readonly services: ShardServices) {}

  list(): Promise<Listing[]> {
    return this.services.directory.list();
  }

  /** The checkpoint that has an address, or whatever has become of a shard. */
  async read(shard: string, address = shard, revision?: number): Promise<Checkpoint[]> {
    const { checkpoint } = await this.load(shard, revision);
    if (!checkpoint.split) return [checkpoint];
    const halves = await Promise.all(
      halvesOf(shard, address).map((half) => this.read(half, address)),
    );
    return halves.flat().some(({ revision: own }) => own === 0) ? [checkpoint] : halves.flat();
  }

  /**
   * Changes a shard, or each of those that it has split into, and sends what the change gives.
   *
   * @param address Leaves out the halves that do not lead to it.
   */
  async update(shard: string, change: Change, address = shard): Promise<void> {
    const { directory } = this.services;
    const isSplit = await retryOnConflict(RETRIES, async (conflicts) => {
      const listed = await directory.get(shard);
      const found = await this.load(shard, conflicts === 0 ? listed?.revision : undefined);
      const isSent = found.checkpoint.split || found.checkpoint.revision <= (listed?.revision ?? 0);
      const loaded = isSent ? found : await this.finish(shard, found);
      if (!loaded) return CONFLICT;
      const { checkpoint } = loaded;
      if (checkpoint.split || this.isTooLarge(shard, checkpoint))
        return this.split(shard, loaded, listed);

      const changed = await change(checkpoint, shard);
      if (!changed) return false;
      const saved = await this.save(shard, loaded, changed);
      if (!saved) return CONFLICT;
      await this.finish(shard, saved);
      return false;
    });
    for (const half of isSplit ? halvesOf(shard, address) : [])
      await this.update(half, change, address);
  }

  /** Sends the outbox, and saves what is left of it as it goes. @returns Nothing if another writer has taken that over. */
  private async finish(shard: string, loaded: Loaded): Promise<Loaded | undefined> {
    const outbox = await sendOutbox(this.services, shard, loaded.checkpoint);
    if (outbox) {
      const saved = await this.save(shard, loaded, { outbox });
      return saved && this.finish(shard, saved);
    }
    await this.services.directory.put(listingOf(shard, loaded.checkpoint));
    return loaded;
  }

  private isTooLarge(shard: string, { devices }: Checkpoint): boolean {
    const bits = shard.length - WHOLE.length;
    let bytes = 0;
    for (const { data } of devices.values()) bytes += data.length;
    return bits < bitsFor(this.services.config, bytes * 2 ** bits);
  }

  /** The checkpoint is frozen first, so whoever finds it so can make the same halves, and complete the split. */
  private async split(
    shard: string,
    loaded: Loaded,
    listed?: Listing,
  ): Promise<true | typeof CONFLICT> {
    const { directory } = this.services;
    const frozen = loaded.checkpoint.split
      ? loaded
      : await this.save(shard, loaded, { split: 'begun' });
    if (!frozen) return CONFLICT;
    const { devices, held, taken, recent, split } = frozen.checkpoint;
    for (const half of split === 'begun' ? halvesOf(shard) : []) {
      const own = {
        devices: new Map([...devices].filter(([name]) => addressOf(name).startsWith(half))),
        held: held.flatMap((parcel) =>
          keeping(parcel, (item) => addressOfItem(item).startsWith(half)),
        ),
      };
      await this.save(half, { checkpoint: EMPTY_CHECKPOINT }, { ...own, taken, recent });
      await directory.put(listingOf(half, { ...EMPTY_CHECKPOINT, ...own, revision: 1 }));
    }
    if (split === 'begun') await this.save(shard, frozen, { ...EMPTY_CHECKPOINT, split: 'done' });
    if (listed) await directory.remove(shard);
    return true;
  }

  /** @param revision What the directory has. A remembered checkpoint of that revision spares the fetch. */
  private async load(shard: string, revision?: number): Promise<Loaded> {
    const known = this.remembered.get(shard);
    if (known && known.checkpoint.revision === revision) return known;
    const found = await (await this.services.objects()).getTagged(this.pathOf(shard));
    return found
      ? this.remember(shard, { checkpoint: parseCheckpoint(found.bytes), tag: found.tag })
      : { checkpoint: EMPTY_CHECKPOINT };
  }

  private async save(
    shard: string,
    { checkpoint: before, tag }: Loaded,
    changed: Partial<Checkpoint>,
  ): Promise<Loaded | undefined> {
    const writtenAt = Math.max(Date.now(), before.writtenAt + 1);
    const checkpoint = {
      ...before,
      outbox: EMPTY_OUTBOX,
      ...changed,
      revision: before.revision + 1,
      writtenAt,
    };
    const objects = await this.services.objects();
    const next = await objects.putIfUnchanged(this.pathOf(shard), writeCheckpoint(checkpoint), tag);
    return next === undefined ? undefined : this.remember(shard, { checkpoint, tag: next });
  }

  private remember(shard: string, loaded: Loaded): Loaded {
    this.remembered.delete(shard);
    this.remembered.set(shard, loaded);
    for (const oldest of [...this.remembered.keys()].slice(0, -REMEMBERED))
      this.remembered.delete(oldest);
    return loaded;
  }

  private pathOf(shard: string): string {
    return folders.shards(this.services.config) + shard;
  }
}

/** How many times a device type's shards halve, if all their devices take so many bytes. */
export function bitsFor({ weir }: Config, deviceBytes: number): number {
  const shards = Math.max(weir.deployment.shards, deviceBytes / MOST_DEVICE_BYTES);
  return Math.min(Math.ceil(Math.log2(shards)), MOST_BITS);
}

function halvesOf(shard: string, address = shard): string[] {
  return [`${shard}0`, `${shard}1`].filter(
    (half) => half.startsWith(address) || address.startsWith(half),
  );
}
