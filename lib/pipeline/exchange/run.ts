import { METRICS } from '../../aws/metrics.js';
import { typeNames } from '../../config/by-type.js';
import type { SnapshotHead } from '../../domain/snapshot-head.js';
import type { BulletinSender } from '../../storage/health.js';
import type { PendingDelta, Services, SnapshotChange } from '../../storage/interfaces.js';
import { timeOfKey } from '../../storage/keys.js';
import { emptyOverview, withUpdates, type Overview } from '../../tally/overview.js';
import { MINUTE } from '../../time.js';
import type { Invocation } from '../batch.js';
import { Progress, uptimeAt } from '../health/hearing.js';
import { notify } from '../health/notify.js';
import { isAnyVisitDue, visitDue } from '../health/run.js';
import { learn, updatesOf } from './deltas.js';
import { returnHeld, warmUp } from './warm-up.js';

export type ExchangeServices = Pick<
  Services,
  'config' | 'snapshots' | 'deltas' | 'held' | 'births' | 'queues' | 'ledgers' | 'health'
>;

/** What one round merges at most. A backlog takes several rounds, or several runs. */
const ROUND = { deltas: 2000, bytes: 48 * 1024 * 1024 };

/** A gate's retry can write a delta again after it was merged, but not this long after: no gate runs so long. */
const REWRITE_WINDOW = 2 * MINUTE;

/**
 * Runs the exchange of the device type that a schedule names, or else of each type. A schedule can
 * outlive its type for a moment, and then nothing is done.
 */
export async function exchangeTypes(
  services: ExchangeServices & { ofType(type: string): ExchangeServices },
  named: string | undefined,
  send: BulletinSender,
  invocation: Invocation,
): Promise<void> {
  const types = typeNames(services.config).filter((type) => type === (named ?? type));
  const runs = await Promise.allSettled(
    types.map((type) => runExchange(services.ofType(type), invocation)),
  );
  // Notices are common to all types, so that a site makes one notification. The first type sends them.
  if (types.includes(typeNames(services.config)[0]))
    await notify(services.health, send, invocation);
  for (const run of runs) if (run.status === 'rejected') throw run.reason;
}

/** One scheduled run: merges the waiting deltas, ends the warm-up when it is due, and visits the devices that are. */
export async function runExchange(
  services: ExchangeServices,
  invocation: Invocation,
): Promise<void> {
  const progress = new Progress();
  let round: Round | undefined;
  do round = await mergeRound(services, progress, invocation);
  while (round?.more && invocation.hasTime());

  // A gate that read the head just before the warm-up ended can still hold a message, so every
  // run looks for held ones.
  let more = round?.head.model !== undefined;
  while (more) more = (await returnHeld(services)) && invocation.hasTime();

  // Asking the queues how far the gates have got costs a request each, so an idle stack does not.
  if (round && (await isAnyVisitDue(services.health.visits))) {
    const judgedUntil = await progress.judgedUntil(services.config, services.queues);
    await visitDue(services, { head: round.head, judgedUntil }, invocation);
  }
  invocation.count(METRICS.exchanges, 1);
}

interface Round {
  readonly head: SnapshotHead;
  /** Whether another round would find more to merge. */
  readonly more: boolean;
}

/**
 * The snapshot names the deltas that it has merged, and they are deleted only afterwards. So a
 * concurrent exchange, or a crash at any point, merges no delta twice.
 *
 * @returns Nothing if a concurrent exchange committed first; it has done this round's work.
 */
async function mergeRound(
  services: ExchangeServices,
  progress: Progress,
  invocation: Invocation,
): Promise<Round | undefined> {
  const { config, snapshots, deltas } = services;
  const now = Date.now();
  const stored = await snapshots.read(() => ['model', 'overview']);
  const { head, overview = emptyOverview(config) } = stored;

  const { listed, isFull } = await listRound(deltas.list());
  const merged = new Set(overview.merged);
  const unmerged = listed.filter(({ id }) => !merged.has(id));
  await deltas.remove(idsOf(listed).filter((id) => merged.has(id)));

  const { taken, ...modelChange } = stored.model
    ? learn(config, stored.model, unmerged, invocation)
    : { taken: unmerged, ...(await warmUp(services, invocation)) };
  let change: SnapshotChange = { exchangedAt: now, ...uptimeAt(config, head, now), ...modelChange };
  if (taken.length > 0) {
    const period = { from: head.exchangedAt ?? timeOfKey(taken[0].id), to: now };
    const updates = updatesOf(taken, invocation);
    progress.add(updates);
    const updated = withUpdates(config, overview, updates, period);
    const remembered = mayReappear(overview, now, isFull ? listed.at(-1)?.id : undefined);
    change = { ...change, overview: { ...updated, merged: [...remembered, ...idsOf(taken)] } };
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
 * The merged deltas that a later round could still find in the table: those that a gate may write
 * again, and those beyond the end of this round's list, which it has not deleted.
 */
function mayReappear({ merged }: Overview, now: number, listedThrough?: string): string[] {
  return merged.filter(
    (id) =>
      now - timeOfKey(id) < REWRITE_WINDOW || (listedThrough !== undefined && id > listedThrough),
  );
}

function idsOf(deltas: readonly PendingDelta[]): string[] {
  return deltas.map(({ id }) => id);
}
