/** A reading waits in its shard's checkpoint for those that it may have overtaken. This says which have waited enough. */
import { itemsOf, keeping } from '../../store/shards/packing.js';
import {
  inTimeOrder,
  isSentReading,
  type HeldParcel,
  type Item,
} from '../../store/shards/parcel.js';

export interface Settling {
  /** A parcel that the sort sent by this time has waited long enough. Null in the warm-up, when only payloads can be judged. */
  readonly settledUntil: number | null;
  /** No more parcels are due once those that are have this many readings. */
  readonly mostReadings: number;
}

export interface Settled {
  /** Each device's are in time order. */
  readonly due: Item[];
  readonly held: HeldParcel[];
  /** Those that this release cannot unpack. */
  readonly damaged: HeldParcel[];
}

/** A device's due readings take with them any held ones that are no later, since those were overtaken. */
export function settle(
  parcels: readonly HeldParcel[],
  { settledUntil, mostReadings }: Settling,
): Settled {
  const settled: Settled = { due: [], held: [], damaged: [] };
  const takeFrom = (parcel: HeldParcel, isDue: (item: Item) => boolean): void => {
    try {
      const items = itemsOf(parcel);
      settled.held.push(...keeping(parcel, (item) => !isDue(item), items));
      settled.due.push(...items.filter(isDue));
    } catch {
      settled.damaged.push(parcel);
    }
  };

  const waiting: HeldParcel[] = [];
  for (const parcel of parcels) {
    if (settledUntil === null && parcel.payloads > 0)
      takeFrom(parcel, (item) => !isSentReading(item));
    else if (
      settledUntil !== null &&
      parcel.sortedAt <= settledUntil &&
      settled.due.length < mostReadings
    )
      takeFrom(parcel, () => true);
    else waiting.push(parcel);
  }

  const latest = new Map<string | null, number>();
  let latestOfAll = -Infinity;
  for (const { device, time } of settled.due.filter(isSentReading)) {
    if (device !== null) latest.set(device, Math.max(time, latest.get(device) ?? time));
    latestOfAll = Math.max(time, latestOfAll);
  }
  for (const parcel of waiting) {
    if (parcel.earliest > latestOfAll) settled.held.push(parcel);
    else takeFrom(parcel, ({ device, time }) => time <= (latest.get(device) ?? -Infinity));
  }
  settled.held.sort((a, b) => a.sortedAt - b.sortedAt);
  settled.due.sort(inTimeOrder);
  return settled;
}
