import { groupBy } from '../../../collections.js';
import { PEERS } from '../../parameters/checks.js';
import type { Peer } from '../../peer.js';
import { trimSample } from '../../../maths/sample.js';
import type { GateSetup } from '../../setup.js';
import { sizeLimits } from '../model/size-limits.js';
import type { Snapshot } from '../model/snapshot.js';

/** The snapshot with the newest report of each sampled device, and without those that have gone. */
export function withPeers(
  setup: GateSetup,
  snapshot: Snapshot,
  reports: readonly Peer[],
): Snapshot {
  if (reports.length === 0) return snapshot;
  const { exchanges } = snapshot;
  const oldestFirst = reports.toSorted((a, b) => (a.time ?? 0) - (b.time ?? 0));
  const now = oldestFirst[oldestFirst.length >> 1].time;
  const hasGone = ({ lastHeard, time, interval }: Peer): boolean =>
    exchanges - lastHeard >= PEERS.silentExchanges &&
    (now === null || time === null || Math.abs(now - time) > PEERS.silentIntervals * interval);

  const byKey = new Map<number, Peer>();
  for (const peer of snapshot.peers) if (!hasGone(peer)) byKey.set(peer.key, peer);
  for (const report of oldestFirst) byKey.set(report.key, { ...report, lastHeard: exchanges });
  return { ...snapshot, peers: samplePeers(byKey.values(), sizeLimits(setup).peers) };
}

/** At most `size` of each group. */
export function samplePeers<T extends Pick<Peer, 'key' | 'group'>>(
  peers: Iterable<T>,
  size: number,
): T[] {
  const sampled: T[] = [];
  groupBy(peers, ({ group }) => group).forEach((members) =>
    sampled.push(...trimSample(members, size)),
  );
  return sampled;
}
