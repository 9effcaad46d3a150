import { encodeDelta, type Delta } from '../ams/index.js';
import { packJson, timeKey, uniqueId } from '../aws/format.js';
import { DYNAMODB } from '../aws/service-limits.js';
import { deltaSpool } from '../aws/spool.js';
import type { Stack } from '../aws/stack.js';
import type { Config } from '../config/config.js';
import { isReading } from '../reading.js';
import { Tally } from '../tally/tally.js';
import type { Decided } from './decide.js';
import type { Model } from './model.js';
import type { News, Sampled, Watched } from './overview.js';
import { byName } from './routing.js';

/** An invocation adds at most this many accepted readings to the overview's sample. */
const SAMPLED_READINGS = 16;

const ITEM_BYTES = DYNAMODB.itemBytes - 1024;

/** What the model learns from an invocation's fresh decisions. */
export function learnFrom({ gate, head }: Model, decided: readonly Decided[]): Delta[] {
  if (!gate) return [];
  const learner = gate.learner();
  for (const { arrival, judgement } of decided.flatMap(({ fresh }) => fresh)) {
    const { input, time, publication } = arrival;
    const fitted = publication.source <= (head.fittedThrough ?? '');
    if (judgement && isReading(input) && !fitted) learner.add({ ...input, time }, judgement);
  }
  return learner.drain();
}

/** What operators learn from them. */
export function newsFrom(config: Config, decided: readonly Decided[]): News {
  const tally = new Tally(config);
  const fresh = decided.flatMap((ledger) => ledger.fresh);
  const stride = Math.ceil(fresh.length / SAMPLED_READINGS);
  const sample: Sampled[] = [];
  for (const [i, { arrival, entry }] of fresh.entries()) {
    const { input, time } = arrival;
    const { partition, reason } = entry.verdict;
    const values = isReading(input) ? input.values : [];
    tally.add(entry.verdict, values);
    if (partition === null || i % stride !== 0) continue;
    const { device } = input;
    sample.push({
      partition,
      device,
      time,
      flagged: reason !== null,
      values: byName(config, values),
    });
  }
  return {
    tally: tally.toData(),
    duplicates: decided.reduce((sum, { duplicates }) => sum + duplicates, 0),
    watched: decided.flatMap(toWatch),
    sample,
  };
}

/** A device is reported when it has had a refusal, or has just ended a run of them. */
function toWatch({ holder, state, fresh }: Decided): Watched[] {
  const changed = state.run > 0 || fresh.some(({ entry }) => entry.run > 0);
  if (!changed || !('device' in holder)) return [];
  const refused = state.rejected + state.invalid;
  return [[holder.device, state.accepted + refused, refused, state.run]];
}

/** Leaves statistics for the exchange: one item, unless the model's share is too large for one. */
export async function writeDeltas(
  { tables }: Stack,
  learned: readonly Delta[],
  news: News,
): Promise<void> {
  const spool = deltaSpool(tables.state);
  const parts = learned.map(encodeDelta);
  const packed = packJson(news);
  const items =
    parts.length === 1 && parts[0].length + packed.length < ITEM_BYTES
      ? [{ learned: parts[0], news: packed }]
      : [{ news: packed }, ...parts.map((part) => ({ learned: part }))];
  await Promise.all(items.map((item) => spool.put(timeKey(Date.now()) + uniqueId(), item)));
}
