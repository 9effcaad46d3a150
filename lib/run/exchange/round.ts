/** One round of the exchange: merges the waiting deltas into a new snapshot, and commits it. */
import type { PendingDelta } from '../../aws/deltas.js';
import type { SnapshotChange } from '../../aws/snapshots.js';
import type { Stack } from '../../store/stack.js';
import type { SnapshotHead } from '../../model/snapshot-head.js';
import { timeOfKey, writerOf } from '../../formats/keys.js';
import { emptyOverview, withUpdates, type Overview } from '../../model/tally/overview.js';
import { MINUTE } from '../../time.js';
import type { Invocation } from '../batch.js';
import { uptimeAt, type GateProgress } from './uptime.js';
import { learn, updatesOf } from './deltas.js';
import { isShard } from '../../store/shards/parcel.js';
import { warmUp } from './warm-up.js';

/** What one round merges at most. A backlog takes several rounds, or several runs. */
const ROUND = { deltas: 2000, bytes: 48 * 1024 * 1024 };

/** An operator's retry can write a delta again after it was merged, but not this long after. A shard's can at any time. */
const REWRITE_WINDOW = 2 * MINUTE;

export interface Round {
  readonly head: SnapshotHead;
  /** Whether another round would find more to merge. */
  readonly more: boolean;
}

/**
 * The snapshot names each writer's last merged delta, and deltas are deleted only afterwards. So a
 * concurrent exchange, or a crash at any point, merges no delta twice.
 *
 * @returns Nothing if a concurrent exchange committed first; it has done this round's work.
 */
export async function mergeRound(
  services: Stack,
  progress: GateProgress,
  invocation: Invocation,
): Promise<Round | undefined> {
  const { config, snapshots, deltas } = services;
  const now = Date.now();
  const stored = await snapshots.read(() => ['model', 'overview']);
  const { head, overview = emptyOverview(config) } = stored;

  const { listed, isFull } = await listRound(deltas.list());
  const merged = lastByWriter(overview.merged);
  const isMerged = (id: string): boolean => id <= (merged.get(writerOf(id)) ?? '');
  const unmerged = listed.filter(({ id }) => !isMerged(id));
  await deltas.remove(idsOf(listed).filter(isMerged));

  const { taken, ...modelChange } = stored.model
    ? learn(config, stored.model, unmerged, invocation)
    : { taken: unmerged, ...(await warmUp(services)) };
  let change: SnapshotChange = { exchangedAt: now, ...uptimeAt(config, head, now), ...modelChange };
  if (taken.length > 0) {
    const period = { from: head.exchangedAt ?? timeOfKey(taken[0].id), to: now };
    const updates = updatesOf(taken, invocation);
    progress.add(updates);
    const updated = withUpdates(config, overview, updates, period);
    const remembered = mayReappear(overview, now, isFull ? listed.at(-1)?.id : undefined);
    change = {
      ...change,
      overview: {
        ...updated,
        merged: [...lastByWriter([...remembered, ...idsOf(taken)]).values()],
      },
    };
  }

  const committed = await snapshots.commit(head, change);
  if (!committed) return undefined;
  await deltas.remove(idsOf(taken));
  if (change.model ?? change.overview) await snapshots.sweep(committed);
  // A round that had to leave every delta would only list the same ones again.
  const left = unmerged.length - taken.length;
  return { head: committed, more: isFull && left < listed.length };
}

async function listRound(
  waiting: AsyncIterable<PendingDelta>,
): Promise<{ listed: PendingDelta[]; isFull: boolean }> {
  const listed: PendingDelta[] = [];
  let bytes = 0;
  for await (const delta of waiting) {
    listed.push(delta);
    bytes += delta.bytes;
    if (listed.length === ROUND.deltas || bytes >= ROUND.bytes) return { listed, isFull: true };
  }
  return { listed, isFull: false };
}

/**
 * The merged deltas that a later round could still find in the table: those that may be written
 * again, and those beyond the end of this round's list, which it has not deleted.
 */
function mayReappear({ merged }: Overview, now: number, listedThrough?: string): string[] {
  return merged.filter(
    (id) =>
      isShard(writerOf(id)) ||
      now - timeOfKey(id) < REWRITE_WINDOW ||
      (listedThrough !== undefined && id > listedThrough),
  );
}

function lastByWriter(inOrder: readonly string[]): Map<string, string> {
  return new Map(inOrder.map((id) => [writerOf(id), id]));
}

function idsOf(deltas: readonly PendingDelta[]): string[] {
  return deltas.map(({ id }) => id);
}
