import type { Config } from '../../config/config.js';
import { blocksOf } from '../../domain/block.js';
import type { Health } from '../../domain/health.js';
import type { Quarantined } from '../../domain/quarantined.js';
import { isReading, type Refused, type Value } from '../../domain/reading.js';
import { quarantineId } from '../../storage/keys.js';
import type { StoreItem } from '../../storage/store-messages.js';
import type { Publication } from '../publication.js';
import type { DecidedArrival } from './decide.js';

export function byName(config: Config, values: readonly Value[]): Record<string, Value> {
  return Object.fromEntries(config.variables.map(({ name }, i) => [name, values[i]]));
}

/** The quarantine's entry for an arrival, unless the reading is to be stored. */
export function refusalOf(
  config: Config,
  { arrival, entry }: DecidedArrival,
): Quarantined | undefined {
  const { input, publication, time } = arrival;
  if (isReading(input) && entry.verdict.verdict === 'accepted') return undefined;
  // A changed configuration can leave a redelivered reading unreadable after it was accepted.
  const { verdict, score, reason, detail } = isReading(input)
    ? (entry.verdict as Refused)
    : { ...input, verdict: 'invalid' as const, score: null };
  return {
    id: quarantineId(entry.source, entry.index),
    kind: 'reading',
    verdict,
    score,
    reason,
    detail,
    topic: publication.envelope.topic,
    home: publication.home,
    device: input.device,
    time,
    receivedAt: publication.envelope.receivedAt,
    ...(isReading(input)
      ? { readingId: input.id, values: byName(config, input.values) }
      : { payload: Buffer.from(input.payload).toString('base64') }),
  };
}

/** What one publication sends to the store: its accepted readings, and any changes of health. */
export function storeItemsOf(
  config: Config,
  origin: Publication,
  decided: readonly DecidedArrival[],
): StoreItem<Publication>[] {
  const accepted = decided
    .toSorted((a, b) => a.arrival.index - b.arrival.index)
    .flatMap(({ arrival: { input, time }, entry: { verdict } }) =>
      isReading(input) && verdict.verdict === 'accepted' ? [{ reading: input, time, verdict }] : [],
    );
  const { source, home, envelope } = origin;
  const blocks = blocksOf(config, { source, receivedAt: envelope.receivedAt }, accepted);
  const changes = decided.flatMap((d) => healthOf(d, config.summaries.unhealthyAfter) ?? []);
  return [
    ...blocks.map((block) => ({ origin, partition: block.partition, block })),
    ...changes.map((health) => ({ origin, partition: home, health })),
  ];
}

/**
 * Tells the summaries that a device is failing, each time that `every` more of its readings have
 * been refused in a row, and that it has recovered when an accepted reading ends such a run.
 */
function healthOf({ arrival, entry }: DecidedArrival, every: number): Health | undefined {
  const { device } = arrival.input;
  const accepted = entry.verdict.verdict === 'accepted';
  const isDue = accepted ? entry.refusedBefore >= every : (entry.refusedBefore + 1) % every === 0;
  if (device === null || !isDue) return undefined;
  return {
    source: quarantineId(entry.source, entry.index),
    device,
    time: entry.time,
    receivedAt: arrival.publication.envelope.receivedAt,
    refusedInARow: accepted ? 0 : entry.refusedBefore + 1,
    reason: accepted ? null : entry.verdict.reason,
  };
}
