/** Packs items into parcels, and addresses messages to a shard's queue. */
import type { Outgoing } from '../../aws/queues.js';
import { chunks, groupBy, halvedToFit } from '../../collections.js';
import type { Config } from '../../config/config.js';
import { pack, stamp, unpack } from '../../formats/encodings.js';
import { itemsFormat, shardMessageFormat } from './formats/index.js';
import { hash53 } from '../../hash.js';
import { queues, typeField } from '../../names.js';
import {
  addressOfItem,
  isSentReading,
  shardAt,
  type HeldParcel,
  type Item,
  type Parcel,
  type ShardMessage,
} from './parcel.js';

/** Ten parcels, which is a full batch, then fit one Lambda event. */
const PARCEL_BYTES = 256 * 1024;

/** A gate judges ten parcels of this many cells well within its time. */
const PARCEL_CELLS = 20_000;

/** What a reading costs besides its values, in cells. */
const OWN_CELLS = 10;

/** How many of a device type's readings fill a parcel. */
export function parcelReadings({ variables }: Pick<Config, 'variables'>): number {
  return Math.ceil(PARCEL_CELLS / (variables.length + OWN_CELLS));
}

/** Each comes with the items that it has. */
export function parcelsOf(
  config: Config,
  items: readonly Item[],
): (readonly [Parcel, readonly Item[]])[] {
  return chunks(items, parcelReadings(config)).flatMap((chunk) =>
    halvedToFit(
      chunk,
      (some) => [parcelOf(some), some] as const,
      ([{ data }]) => data.length <= PARCEL_BYTES,
    ),
  );
}

/** Packs each shard's items into as few parcels as fit. */
export function sortInto(
  config: Config,
  shards: ReadonlySet<string>,
  items: Iterable<Item>,
): { shard: string; parcel: Parcel; items: readonly Item[] }[] {
  const byShard = groupBy(items, (item) => shardAt(addressOfItem(item), shards));
  return [...byShard].flatMap(([shard, all]) =>
    parcelsOf(config, all).map(([parcel, own]) => ({ shard, parcel, items: own })),
  );
}

/** @throws DamagedRecordError */
export function itemsOf(parcel: Parcel): readonly Item[] {
  return unpack(itemsFormat, parcel);
}

/** None of a damaged parcel. A gate sets that aside when it comes to judge it. */
export function readableItemsOf(parcel: Parcel): readonly Item[] {
  try {
    return itemsOf(parcel);
  } catch {
    return [];
  }
}

/** The parcel with only some of its items, or nothing if none is left. */
export function keeping(
  parcel: HeldParcel,
  isKept: (item: Item) => boolean,
  items = itemsOf(parcel),
): HeldParcel[] {
  const kept = items.filter(isKept);
  if (kept.length === items.length) return [parcel];
  return kept.length > 0 ? [{ ...parcelOf(kept), sortedAt: parcel.sortedAt }] : [];
}

/** A shard keeps to one partition's gate, whose queue gives it to one invocation at a time. */
export function shardMessage(
  config: Config,
  message: Omit<ShardMessage, 'kind' | 'deviceType'>,
): Outgoing {
  const body = stamp<ShardMessage, object>(shardMessageFormat, {
    kind: 'shard',
    ...typeField(config.type),
    ...message,
  });
  return { ...shardQueue(config, message.shard), body };
}

export function shardQueue(
  { partitions, weir }: Config,
  shard: string,
): Pick<Outgoing, 'queue' | 'group'> {
  return {
    queue: queues.shards(weir.name, partitions[hash53(shard) % partitions.length].name),
    group: shard,
  };
}

export function parcelOf(items: readonly Item[]): Parcel {
  const least = (field: 'time' | 'receivedAt'): number =>
    items.reduce((so, item) => Math.min(so, item[field]), Infinity);
  const readings = items.filter(isSentReading).length;
  const label = {
    earliest: least('time'),
    receivedFrom: least('receivedAt'),
    readings,
    payloads: items.length - readings,
    isWatched: items.every((item) => isSentReading(item) && item.isWatched) || undefined,
  };
  return { ...label, ...pack(itemsFormat, items) };
}
