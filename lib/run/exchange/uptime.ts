/** Keeps track of Weir's own outages and backlog, so that no device is called silent because of them. */
import pMap from 'p-map';
import type { Queues } from '../../aws/queues.js';
import { groupBy } from '../../collections.js';
import type { Config } from '../../config/config.js';
import type { SnapshotHead } from '../../model/snapshot-head.js';
import type { Tick } from '../../engine/step.js';
import { queues } from '../../names.js';
import type { Item } from '../../store/shards/parcel.js';
import type { OverviewUpdate } from '../../model/tally/overview.js';
import { MINUTE, SECOND } from '../../time.js';

/** A gap between two exchanges is an outage if it is this many times the usual one, and this long. */
const OUTAGE = { gaps: 3, least: 10 * SECOND };

/** After an outage, a device has up to this many times its length to reconnect and be heard. */
const GRACE = 10;

type Uptime = Pick<SnapshotHead, 'usualGap' | 'pausedAt' | 'resumedAt'>;

/** What an exchange at `now` records of Weir's own uptime. A local stack has its own, faster schedule. */
export function uptimeAt({ weir }: Config, head: SnapshotHead, now: number): Uptime {
  const period = weir.deployment.exchangeMinutes * MINUTE;
  const { exchangedAt = now, usualGap = period } = head;
  const gap = now - exchangedAt;
  const isOutage = gap > Math.max(OUTAGE.gaps * usualGap, OUTAGE.least);
  return {
    // A schedule that fires twice only halves it.
    usualGap: Math.ceil(Math.min(period, Math.max(gap, usualGap / 2))),
    ...(isOutage && { pausedAt: exchangedAt, resumedAt: now }),
  };
}

/** Tells the engine the time, and how soon after an outage it may call a device silent. */
export function tickOf({ pausedAt = 0, resumedAt = 0 }: Uptime, until: number): Tick {
  return {
    until,
    notBefore: (allowed) => resumedAt + Math.min(allowed, GRACE * (resumedAt - pausedAt)),
  };
}

/** How far a gate has got: for each inbox, the earliest receive time among these items. */
export function progressOf(items: readonly Item[]): OverviewUpdate['progress'] {
  return [...groupBy(items, ({ home }) => home ?? '')].map(([home, own]) => [
    home,
    own.reduce((earliest, { receivedAt }) => Math.min(earliest, receivedAt), Infinity),
  ]);
}

/** For each inbox that gates have reported on, the earliest receive time that they were working on. */
export class GateProgress {
  private readonly oldest = new Map<string, number>();

  add(updates: readonly OverviewUpdate[]): void {
    for (const [partition, time] of updates.flatMap(({ progress = [] }) => progress)) {
      this.oldest.set(partition, Math.min(time, this.oldest.get(partition) ?? Infinity));
    }
  }

  /**
   * The time before which all that was received has been sorted. An inbox that holds messages
   * is as far as its gates have got, and if they have reported nothing, nothing is known.
   */
  async sortedUntil({ partitions, weir }: Config, depths: Queues): Promise<number> {
    const now = Date.now();
    const ofInbox = async ({ name: partition }: { name: string }): Promise<number> =>
      (await depths.depth(queues.inbox(weir.name, partition))) === 0
        ? now
        : (this.oldest.get(partition) ?? 0);
    return Math.min(now, ...(await pMap(partitions, ofInbox, { concurrency: 16 })));
  }
}
