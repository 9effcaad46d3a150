/** A device type's shards. Each has a checkpoint in S3 and a line in the directory, and splits when it grows large. */
import { LRUCache } from 'lru-cache';
import pMap from 'p-map';
import type { Config } from '../../config/config.js';
import type { DirectoryTable, Listing } from '../../aws/directory.js';
import type { Services } from '../../aws/services.js';
import { parseCheckpoint, writeCheckpoint } from './formats/index.js';
import { CONFLICT, retryOnConflict } from '../../retry.js';
import { folders } from '../lake/paths.js';
import {
  DUE_NOW,
  EMPTY_CHECKPOINT,
  EMPTY_OUTBOX,
  listingOf,
  type Checkpoint,
} from './checkpoint.js';
import { sendOutbox } from './outbox.js';
import { MOST_BITS, WHOLE } from './parcel.js';
import { divide, partsOf } from './split.js';

/**
 * A checkpoint is written whole for each step, so a shard splits once its devices take this much. Writing
 * that takes less of a function's time than S3 charges for the request, so smaller shards would cost more.
 */
const MOST_DEVICE_BYTES = 4_000_000;

/** How many checkpoints a process keeps in memory. */
const REMEMBERED = 8;

const PARTS_AT_ONCE = { concurrency: 8 };

const RETRIES = { attempts: 20, failure: "Others kept writing a shard's checkpoint. Try again." };

export interface ShardServices extends Services {
  readonly directory: DirectoryTable;
}

/** Gives the fields to change, or nothing to write nothing. It is called again if another writer got in first. */
export type Change = (checkpoint: Checkpoint) => Promise<Partial<Checkpoint> | undefined>;

/** What is left of a shard that has split. */
export interface Split extends Pick<Checkpoint, 'taken'> {
  readonly parts: readonly string[];
}

interface Loaded {
  readonly checkpoint: Checkpoint;
  readonly tag?: string;
}

export class Shards {
  private readonly remembered = new LRUCache<string, Loaded>({ max: REMEMBERED });

  constructor(private readonly services: ShardServices) {}

  /**
   * The shards that take messages, or those beneath one. A shard that has split stands in for its
   * parts until it is closed, so that nothing overtakes the messages that are queued for it.
   */
  async list(beneath = ''): Promise<Listing[]> {
    const all = await this.services.directory.list();
    const listed = all.filter(({ shard }) => shard !== beneath && shard.startsWith(beneath));
    // They come in the order of their names, so a shard's parts follow it.
    const outermost = listed.slice(0, 1);
    for (const listing of listed)
      if (!listing.shard.startsWith(outermost[outermost.length - 1].shard)) outermost.push(listing);
    return outermost;
  }

  /** Lets the parts of a shard that has split take its messages. */
  close(shard: string): Promise<void> {
    return this.services.directory.remove(shard);
  }

  /** A shard's checkpoint, or those of the parts that it has split into. */
  async read(shard: string, revision?: number): Promise<Checkpoint[]> {
    const { checkpoint } = await this.load(shard, revision);
    if (!checkpoint.split) return [checkpoint];
    const names = partsOf(shard, checkpoint.split.bits);
    const parts = (await pMap(names, (part) => this.read(part), PARTS_AT_ONCE)).flat();
    return parts.some(({ revision: own }) => own === 0) ? [checkpoint] : parts;
  }

  /** Changes a shard, and sends what the change gives. One that has split, or must split first, is not changed. */
  update(shard: string, change: Change): Promise<Split | undefined> {
    return retryOnConflict(RETRIES, async (conflicts) => {
      const listed = await this.services.directory.get(shard);
      const found = await this.load(shard, conflicts === 0 ? listed?.revision : undefined);
      const isSent = found.checkpoint.split || found.checkpoint.revision <= (listed?.revision ?? 0);
      const loaded = isSent ? found : await this.finish(shard, found);
      if (!loaded) return CONFLICT;
      const { checkpoint } = loaded;
      const bits = checkpoint.split?.bits ?? this.bitsLacking(shard, checkpoint);
      if (bits > 0) return this.split(shard, loaded, bits);

      const changed = await change(checkpoint);
      if (!changed) return undefined;
      const saved = await this.save(shard, loaded, changed);
      if (!saved) return CONFLICT;
      await this.finish(shard, saved);
      return undefined;
    });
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

  /** How many times the shard has to halve. */
  private bitsLacking(shard: string, { devices }: Checkpoint): number {
    const bits = shard.length - WHOLE.length;
    let bytes = 0;
    for (const { data } of devices.values()) bytes += data.length;
    return bitsFor(this.services.config, bytes * 2 ** bits) - bits;
  }

  /** The checkpoint is frozen first, so whoever finds it so can make the same parts, and complete the split. */
  private async split(
    shard: string,
    loaded: Loaded,
    bits: number,
  ): Promise<Split | typeof CONFLICT> {
    const { directory } = this.services;
    const frozen = loaded.checkpoint.split
      ? loaded
      : await this.save(shard, loaded, { split: { bits, isDone: false } });
    if (!frozen) return CONFLICT;
    const { revision, taken, split } = frozen.checkpoint;
    if (!split?.isDone) {
      // It is due at once, so that the exchange has its gate close it even if nothing else comes.
      await directory.put({ shard, revision: revision + 1, dueAt: DUE_NOW });
      const create = async ([part, checkpoint]: [string, Checkpoint]): Promise<void> => {
        await this.save(part, { checkpoint: EMPTY_CHECKPOINT }, checkpoint);
        await directory.put(listingOf(part, { ...checkpoint, revision: 1 }));
      };
      await pMap(divide(shard, frozen.checkpoint, bits), create, PARTS_AT_ONCE);
      await this.save(shard, frozen, { ...EMPTY_CHECKPOINT, taken, split: { bits, isDone: true } });
    }
    return { parts: partsOf(shard, bits), taken };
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
    this.remembered.set(shard, loaded);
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
