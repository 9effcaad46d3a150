import type { BulletinSender } from '../../aws/bulletins.js';
import { METRICS } from '../../aws/metrics.js';
import type { Stack } from '../../store/stack.js';
import { typeNames } from '../../config/by-type.js';
import { DUE_AFTER_WARM_UP } from '../../store/shards/checkpoint.js';
import { shardMessage } from '../../store/shards/packing.js';
import { undoLapsed } from '../../store/settings.js';
import type { Invocation } from '../batch.js';
import { GateProgress } from './uptime.js';
import { notify } from './notify.js';
import { mergeRound, type Round } from './round.js';

/**
 * Runs the exchange of the device type that a schedule names, or else of each type. A schedule can
 * outlive its type for a moment, and then nothing is done.
 */
export async function exchangeTypes(
  services: Stack,
  named: string | undefined,
  send: BulletinSender,
  invocation: Invocation,
): Promise<void> {
  const all = typeNames(services.config.weir);
  const types = all.filter((type) => type === (named ?? type));
  const runs = await Promise.allSettled(
    types.map((type) => runExchange(services.ofType(type), invocation)),
  );
  // Notices are common to all types, so that a site makes one notification. The first type sends them.
  if (types.includes(all[0])) await notify(services, send, invocation);
  for (const run of runs) if (run.status === 'rejected') throw run.reason;
}

/** One type's run: merges the waiting deltas, ends the warm-up, and wakes the shards that are due. */
export async function runExchange(services: Stack, invocation: Invocation): Promise<void> {
  const progress = new GateProgress();
  let round: Round | undefined;
  do round = await mergeRound(services, progress, invocation);
  while (round?.more && invocation.hasTime());

  if (round) await wakeDue(services, progress, round.head.model !== undefined);
  await undoLapsed(services);
  invocation.count(METRICS.exchanges, 1);
}

/** Tells the time to each shard that has an overdue device, or holds readings that it can judge. */
async function wakeDue(
  { config, shards, queues }: Stack,
  progress: GateProgress,
  hasModel: boolean,
): Promise<void> {
  const due = (await shards.list()).filter(
    ({ dueAt }) => dueAt <= Date.now() && (hasModel || dueAt !== DUE_AFTER_WARM_UP),
  );
  // Asking the inboxes how far they have been sorted costs a request each, so an idle stack does not.
  if (due.length === 0) return;
  const sortedUntil = await progress.sortedUntil(config, queues);
  await queues.sendAll(due.map(({ shard }) => shardMessage(config, { shard, sortedUntil })));
}
