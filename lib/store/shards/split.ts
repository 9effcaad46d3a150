import { groupBy, range } from '../../collections.js';
import { EMPTY_CHECKPOINT, type Checkpoint } from './checkpoint.js';
import { parcelOf, readableItemsOf } from './packing.js';
import { addressOf, addressOfItem } from './parcel.js';

export function partsOf(shard: string, bits: number): string[] {
  return range(2 ** bits).map((n) => shard + n.toString(2).padStart(bits, '0'));
}

/**
 * Shares a checkpoint out among its shard's parts. What it holds waits for another settle time,
 * since the messages that were queued for the shard have yet to be passed on.
 */
export function divide(
  shard: string,
  { devices, held, recent, hasUnwatched, writtenAt }: Checkpoint,
  bits: number,
): [part: string, Checkpoint][] {
  const partAt = (address: string): string => address.slice(0, shard.length + bits);
  const parts = partsOf(shard, bits);
  const devicesOf = groupBy(devices, ([name]) => partAt(addressOf(name)));
  const shares = held.flatMap((parcel) => {
    const byPart = groupBy(readableItemsOf(parcel), (item) => partAt(addressOfItem(item)));
    // A damaged parcel goes to the first part, whose gate sets it aside.
    if (byPart.size === 0) return { part: parts[0], parcel };
    return [...byPart].map(([part, items]) => ({ part, parcel: parcelOf(items) }));
  });
  const sharesOf = groupBy(shares, ({ part }) => part);
  return parts.map((part) => [
    part,
    {
      ...EMPTY_CHECKPOINT,
      devices: new Map(devicesOf.get(part)),
      held: (sharesOf.get(part) ?? []).map(({ parcel }) => ({ ...parcel, sortedAt: writtenAt })),
      hasUnwatched,
      recent,
    },
  ]);
}
