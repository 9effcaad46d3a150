import type { SnapshotChange } from '../../aws/snapshots.js';
import type { Stack } from '../../store/stack.js';
import { fit } from '../../engine/gate/index.js';
import { encodeSnapshot } from '../../formats/model/index.js';
import { readingOf } from '../gate/arrivals.js';
import { readSettings } from '../../store/settings.js';
import { readableItemsOf } from '../../store/shards/packing.js';
import {
  fingerprintOf,
  inTimeOrder,
  isSentReading,
  type SentReading,
} from '../../store/shards/parcel.js';

/** Fits the first model to the earliest readings that the shards hold, once there are enough. Until then it counts them. */
export async function warmUp(stack: Stack): Promise<SnapshotChange> {
  const { config, shards } = stack;
  const { warmup } = config.gate;
  const fittedAt = Date.now();
  let earliest: SentReading[] = [];
  for (const { shard } of await shards.list()) {
    for (const parcel of (await shards.read(shard)).flatMap(({ held }) => held)) {
      earliest.push(...readableItemsOf(parcel).filter(isSentReading));
      if (earliest.length >= 2 * warmup) earliest = firstDistinct(earliest, warmup);
    }
  }
  earliest = firstDistinct(earliest, warmup);
  if (earliest.length < warmup) return { held: earliest.length };
  const readings = earliest.map((item) => ({ ...readingOf(config, item), time: item.time }));
  return {
    model: encodeSnapshot(fit((await readSettings(stack)).config, readings)),
    fittedAt,
    fittedTime: earliest[warmup - 1].time,
    held: undefined,
  };
}

function firstDistinct(readings: readonly SentReading[], count: number): SentReading[] {
  return [...new Map(readings.map((item) => [fingerprintOf(item), item])).values()]
    .sort(inTimeOrder)
    .slice(0, count);
}
