import { METRICS } from '../../aws/metrics.js';
import { SQS } from '../../aws/service-limits.js';
import type { Services } from '../../aws/services.js';
import type { Stack } from '../../store/stack.js';
import { groupBy } from '../../collections.js';
import { settleSecondsOnAws } from '../../store/lake/pace.js';
import { parseObject, unstamp } from '../../formats/encodings.js';
import { shardMessageFormat } from '../../store/shards/formats/index.js';
import { sum } from '../../maths/numbers.js';
import { DEFAULT_TYPE, queues } from '../../names.js';
import { Work, type QueuedMessage, type QueueInvocation, type Stage } from '../batch.js';
import type { Checkpoint } from '../../store/shards/checkpoint.js';
import { parcelReadings } from '../../store/shards/packing.js';
import { SECOND } from '../../time.js';
import { advance, type Advanced, type Received } from './advance.js';
import type { Stores } from './copies.js';
import { countOutcomes } from './metrics.js';
import { unwatched } from './early-alarms.js';
import { modelReader } from '../../store/model.js';
import { passOn } from './pass-on.js';
import { sampler } from './sampler.js';

/** A message that has failed this often becomes a dead letter, so that it holds up its shard no longer. */
const MOST_RECEIVES = 10;

/** A message is kept back to wake its shard only while it has receives to spare. The exchange wakes it otherwise. */
const KEPT_RECEIVES = 6;

/** Seconds until a message that cannot be opened comes again. A deployment may yet bring the code that can. */
const UNOPENED_SECONDS = 10;

export type GateServices = Stores &
  Pick<Stack, 'config' | 'snapshots' | 'annotations' | 'shards' | 'devices' | 'queues'>;

/** The readings of one shard's messages in a batch. @returns Seconds until it next needs a step, if it holds any. */
type ShardGate = (
  messages: readonly Received[],
  hasMore: boolean,
  invocation: QueueInvocation,
) => Promise<number | undefined>;

/**
 * Judges the shards whose messages a batch has. Their queue gives a shard to one invocation at a time.
 *
 * While a shard holds readings, the gate keeps its last message back until they have settled. That
 * message then wakes the shard, and all that has been queued behind it comes in one batch.
 *
 * @param settleSeconds Of the device types that set none.
 */
export function gateStage(
  stack: Pick<Services, 'config' | 'queues'>,
  ofType: (type: string) => GateServices,
  settleSeconds?: number,
): Stage {
  const gates = new Map<string, ShardGate>();
  const gateOf = (type: string): ShardGate => {
    const gate = gates.get(type) ?? shardGate(ofType(type), settleSeconds);
    gates.set(type, gate);
    return gate;
  };

  return async (messages, invocation) => {
    // A message that keeps failing is set aside before it is opened, since opening it may crash the function.
    // Later messages may have failed only because of the first, so they get one more receive.
    const spent = messages.filter(({ receives }, i) => receives > MOST_RECEIVES + Math.min(i, 1));
    await setAside(stack, spent);
    const work = new Work(
      messages.filter((message) => !spent.includes(message)),
      invocation,
    );
    const opened = work.readEach(({ id, sentAt, body }) => ({
      ...unstamp(shardMessageFormat, parseObject(body)),
      id,
      sentAt,
    }));
    for (const message of messages) {
      if (!opened.has(message) && !spent.includes(message))
        invocation.postpone(message, UNOPENED_SECONDS);
    }

    const kept = new Set<QueuedMessage>();
    for (const same of groupBy(
      opened,
      ([, { deviceType, shard }]) => `${deviceType} ${shard}`,
    ).values()) {
      const [last, { deviceType = DEFAULT_TYPE }] = same[same.length - 1];
      const wait = await work.attempt(
        same.map(([message]) => message),
        () =>
          gateOf(deviceType)(
            same.map(([, received]) => received),
            messages.length === SQS.batchEntries,
            invocation,
          ),
      );
      if (wait === undefined || last.receives >= KEPT_RECEIVES) continue;
      invocation.postpone(last, wait);
      kept.add(last);
    }
    return [...spent, ...work.intact.filter((message) => !kept.has(message))];
  };
}

function shardGate(
  services: GateServices,
  usualSeconds = settleSecondsOnAws(services.config.weir),
): ShardGate {
  const readModel = modelReader(services, true);
  const sample = sampler(services.config);
  const settleTime = (services.config.gate.settleSeconds ?? usualSeconds) * SECOND;

  return async (messages, hasMore, invocation) => {
    const model = await readModel();
    const { exchangedAt } = model.head;
    if (exchangedAt) invocation.count(METRICS.snapshotAge, (Date.now() - exchangedAt) / SECOND);
    // Behind a full batch there may be messages that were sorted at any time after its last.
    const seenThrough = Math.max(hasMore ? 0 : Date.now(), ...messages.map(({ sentAt }) => sentAt));
    const settledUntil = seenThrough - settleTime;
    const advancing = { services, model, sample, invocation, messages };
    // A shard that fills a batch is invoked again at once. A step that judges costs a delta and a
    // staged file for each partition, so unless it holds a parcel's worth the judging is left to the last.
    const comesAgain = messages.length === SQS.batchEntries;
    const isPutOff = ({ held: before }: Checkpoint): boolean => {
      const parcels = [...before, ...messages.flatMap(({ parcel }) => parcel ?? [])];
      const items = sum(parcels.map(({ readings, payloads }) => readings + payloads));
      return comesAgain && items < parcelReadings(model.config);
    };

    const [{ shard }] = messages;
    let advanced: Advanced | undefined;
    let sortedAt: number[] = [];
    const isBehind = (): boolean => sortedAt.some((time) => time <= settledUntil);
    do {
      const split = await services.shards.update(shard, async (checkpoint) => {
        advanced = await advance(checkpoint, shard, {
          ...advancing,
          settledUntil: isPutOff(checkpoint) ? -Infinity : settledUntil,
        });
        const { held } = advanced?.changed ?? checkpoint;
        sortedAt = (model.gate ? held : unwatched(model.config, held)).map((own) => own.sortedAt);
        return advanced?.changed;
      });
      if (split) return void (await passOn(services, messages, split, hasMore));
      if (advanced) countOutcomes(advanced.outcomes, invocation);
    } while (!comesAgain && isBehind() && invocation.hasTime());

    if (sortedAt.length === 0) return undefined;
    const settledAt = sortedAt.reduce((a, b) => Math.max(a, b)) + settleTime;
    return hasMore || isBehind() ? 0 : Math.max(0, Math.ceil((settledAt - Date.now()) / SECOND));
  };
}

/** A FIFO queue's own dead letters would need a second dead-letter queue. */
function setAside(
  { config, queues: sender }: Pick<Services, 'config' | 'queues'>,
  messages: readonly QueuedMessage[],
): Promise<void> {
  const queue = queues.shared(config.weir.name, 'dead-letters');
  return sender.sendAll(
    messages.map(({ body }) => ({ queue, body: parseObject(body) ?? { body } })),
  );
}
