import { openWholeLake } from '../../store/lake/open.js';
import { viewsOf, type Stack } from '../../store/stack.js';
import { take } from '../../collections.js';
import { noticeKey } from '../../model/notice.js';
import { newDevice } from '../../engine/device.js';
import { UsageError } from '../../errors.js';
import { DirectoryCache } from '../../store/subscriptions.js';
import { windowKey } from '../../formats/keys.js';
import { changeSender } from '../../store/store-messages.js';
import { eraseRows } from '../../store/lake/erase.js';
import { folders } from '../../store/lake/paths.js';
import { keeping, readableItemsOf } from '../../store/shards/packing.js';
import { emptyOverview, withoutDevice } from '../../model/tally/overview.js';
import { backlog } from '../backlog.js';
import { unmute } from './overrides.js';
import type { TypeFilter } from '../filters.js';

export interface Erased {
  readonly readings: number;
  readonly quarantined: number;
  readonly incidents: number;
  /** Readings that had yet to be judged, as in the warm-up. */
  readonly held: number;
  /** Whether judged readings were on their way to the lake. If some were its own, erase it again. */
  readonly storing: boolean;
}

/**
 * Deletes all that is stored of one device, for good. Its messages that are still queued are dropped
 * as they come, and a reading that it sends later starts it afresh. Counts and statistics of the
 * whole fleet stay.
 *
 * @param options.confirm The device's name again.
 */
export async function eraseDevice(
  stack: Stack,
  device: string,
  options: TypeFilter & { readonly confirm: string },
): Promise<Erased> {
  if (device === '' || options.confirm !== device) {
    throw new UsageError('Nothing was erased: the confirmation is not the name of the device.');
  }
  const [view, ...others] = viewsOf(stack, options);
  if (others.length > 0) throw new UsageError("Nothing was erased: name the device's type.");
  const { health, config } = view;
  const lake = await openWholeLake(view);

  // The shard goes first, since from then on its gate stores nothing more.
  const held = await eraseFromShard(view, device);
  await lake.objects.purge(folders.shards(config));
  const { store, facts } = await backlog(view);
  const rows = await eraseRows(lake, device, changeSender(view));
  await view.annotations.erase(config.type, device);
  const erased = {
    held,
    readings: rows.readings,
    quarantined: rows.quarantined + (await view.payloads.erase(device)),
    incidents: await health.incidents.erase(device),
    storing: store + facts > 0,
  };
  const notices = (await take(health.notices.list())).map(({ incident }) => incident);
  const ofDevice = notices.filter((other) => other.device === device && other.type === config.type);
  await health.notices.remove(ofDevice.map((incident) => noticeKey(incident)));
  await unmute(view, { type: config.type, device });
  await health.roster.remove(device);
  await eraseWindows(view, device);
  await eraseFromOverview(view, device);
  return erased;
}

/** @returns How many of its readings the shard held. */
async function eraseFromShard({ devices }: Stack, device: string): Promise<number> {
  let count = 0;
  await devices.change([device], (fleet, _, { held }) => {
    fleet.replace(device, { ...newDevice(device), erasedAt: Date.now() });
    const opened = held.map((parcel) => ({ parcel, items: readableItemsOf(parcel) }));
    count = opened.flatMap(({ items }) => items).filter((item) => item.device === device).length;
    // A damaged parcel may have the device's readings, so it goes too.
    const kept = opened.flatMap(({ parcel, items }) =>
      items.length > 0 ? keeping(parcel, (item) => item.device !== device, items) : [],
    );
    return { held: kept };
  });
  return count;
}

async function eraseWindows(view: Stack, device: string): Promise<void> {
  const { summaries } = view.tables;
  const { subscriptions } = await new DirectoryCache(view).current();
  for (const { subscription } of subscriptions.values()) {
    await summaries.deleteAll(summaries.query({ pk: windowKey(subscription, device) }));
  }
}

/** Deltas that wait may name the device too, so the exchange is told to leave it out of those. */
async function eraseFromOverview(
  { config, deltas, snapshots }: Stack,
  erased: string,
): Promise<void> {
  const { tally, duplicates, worstDevices, sample } = emptyOverview(config);
  await deltas.add([], { tally, duplicates, worstDevices, sample, isRelease: true, erased });
  await snapshots.update(
    ['overview'],
    ({ overview }) => overview && { overview: withoutDevice(overview, erased) },
  );
  await snapshots.sweep(await snapshots.head());
}
