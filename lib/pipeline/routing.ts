import {
  FORMAT_VERSION,
  type Block,
  type BlockReading,
  type Health,
  type StoreMessage,
} from '../aws/messages.js';
import { quarantineId, type Quarantined } from '../aws/quarantine.js';
import { messageJson, type Outgoing } from '../aws/queues.js';
import { cutBlocks } from '../aws/readings.js';
import { SQS } from '../aws/service-limits.js';
import { chunksBySize, groupBy } from '../collections.js';
import type { Config } from '../config/config.js';
import { queues } from '../names.js';
import {
  isReading,
  type Accepted,
  type Reading,
  type Refused,
  type Value,
} from '../domain/reading.js';
import type { RecordedVerdict } from './decide.js';

/** A hundred store messages, which is a full batch, then fit one Lambda event. */
const MESSAGE_BYTES = SQS.messageBytes / 18;

export function byName(config: Config, values: readonly Value[]): Record<string, Value> {
  return Object.fromEntries(config.variables.map(({ name }, i) => [name, values[i]]));
}

/** The quarantine's entry for a decision, unless the reading is to be stored. */
export function refusalOf(
  config: Config,
  { arrival, entry }: RecordedVerdict,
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

export interface AcceptedReading {
  readonly reading: Reading;
  readonly time: number;
  readonly verdict: Accepted;
}

/** Packs what one source brought. The same readings and verdicts always give the same blocks. */
export function blocksOf(
  config: Config,
  origin: Pick<Block, 'source' | 'receivedAt'>,
  accepted: readonly AcceptedReading[],
): Block[] {
  const variables = config.variables.map(({ name }) => name);
  const groups = groupBy(accepted, (a) => JSON.stringify([a.verdict.partition, a.reading.device]));
  return [...groups.values()].flatMap((group) =>
    cutBlocks(group).map((run, ordinal) => ({
      ...origin,
      partition: run[0].verdict.partition,
      device: run[0].reading.device,
      ordinal,
      variables,
      readings: run.map(toBlockReading),
    })),
  );
}

function toBlockReading({ reading, time, verdict }: AcceptedReading): BlockReading {
  const { score, reason, detail } = verdict;
  const flag = reason === null ? undefined : { reason, detail: detail ?? '' };
  return { time, id: reading.id, score, flag, values: reading.values };
}

/** Reports a run of refusals at every multiple of `every`, and the end of a run that long. */
export function healthOf({ arrival, entry }: RecordedVerdict, every: number): Health | undefined {
  const { device } = arrival.input;
  const accepted = entry.verdict.verdict === 'accepted';
  const worthTelling = accepted ? entry.run >= every : (entry.run + 1) % every === 0;
  if (device === null || !worthTelling) return undefined;
  return {
    source: quarantineId(entry.source, entry.index),
    device,
    time: entry.time,
    receivedAt: arrival.publication.envelope.receivedAt,
    refusedInARow: accepted ? 0 : entry.run + 1,
    reason: accepted ? null : entry.verdict.reason,
  };
}

/** Something for the store, with whatever must be retried if it cannot be sent. */
export type Parcel<T> = { readonly origin: T; readonly partition: string } & (
  | { readonly block: Block; readonly health?: undefined }
  | { readonly block?: undefined; readonly health: Health }
);

/** Packs parcels into as few messages as fit, each for its partition's store queue. */
export function storeMessages<T>(
  config: Config,
  parcels: readonly Parcel<T>[],
): (Outgoing & { readonly origins: T[] })[] {
  const sizeOf = ({ block, health }: Parcel<T>): number =>
    Buffer.byteLength(messageJson(block ?? health));

  return [...groupBy(parcels, ({ partition }) => partition)].flatMap(([partition, same]) =>
    chunksBySize(same, sizeOf, { bytes: MESSAGE_BYTES }).map((packed) => {
      const body: StoreMessage = {
        v: FORMAT_VERSION,
        kind: 'store',
        partition,
        blocks: packed.flatMap(({ block }) => block ?? []),
        health: packed.flatMap(({ health }) => health ?? []),
      };
      const queue = queues.store(config.name, livePartition(config, partition));
      return { queue, body, origins: packed.map(({ origin }) => origin) };
    }),
  );
}

/** A verdict can name a partition that has since been removed. Any other's queue reaches the store. */
export function livePartition({ partitions }: Config, name: string | undefined): string {
  return (partitions.find((partition) => partition.name === name) ?? partitions[0]).name;
}
