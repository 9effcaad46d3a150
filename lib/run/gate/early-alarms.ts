/** In the warm-up a shard holds every reading. The alarms see each once it has settled, and it is then held again. */
import type { Config } from '../../config/config.js';
import { watch } from '../../engine/step.js';
import { parcelsOf, readableItemsOf } from '../../store/shards/packing.js';
import { fingerprintOf, isSentReading, type HeldParcel } from '../../store/shards/parcel.js';
import type { ShardFleet } from '../../store/shards/shard-fleet.js';
import type { ModelInForce } from '../../store/model.js';
import { arrivalOf } from './arrivals.js';
import { settle, type Settling } from './settle.js';

/** Those whose readings the alarms have yet to see. */
export function unwatched({ rules }: Config, held: readonly HeldParcel[]): HeldParcel[] {
  const hasAlarms = Object.values(rules).some(({ alarm }) => alarm);
  return hasAlarms ? held.filter(({ isWatched }) => !isWatched) : [];
}

/** @returns What to go on holding, which is `held` itself if nothing was due. */
export function watchEarly(
  { config, head }: ModelInForce,
  fleet: ShardFleet,
  held: readonly HeldParcel[],
  settling: Settling & { readonly settledUntil: number },
): readonly HeldParcel[] {
  const { due, held: waiting, damaged } = settle(unwatched(config, held), settling);
  if (due.length + damaged.length === 0) return held;

  const watched = held.filter(({ isWatched }) => isWatched);
  const seen = new Set(watched.flatMap(readableItemsOf).map(fingerprintOf));
  for (const item of due) {
    const [{ device, receivedAt }, fingerprint] = [item, fingerprintOf(item)];
    const isErased = device !== null && receivedAt <= (fleet.device(device).erasedAt ?? -Infinity);
    if (!isErased && !seen.has(fingerprint))
      fleet.report(watch(fleet, arrivalOf(config, head, item), config));
    seen.add(fingerprint);
  }
  const items = due.map((item) => (isSentReading(item) ? { ...item, isWatched: true } : item));
  const again = parcelsOf(config, items).map(([own]) => ({
    ...own,
    sortedAt: settling.settledUntil,
  }));
  const unreadable = damaged.map((own) => ({ ...own, isWatched: true }));
  return [...watched, ...again, ...unreadable, ...waiting];
}
