import pMap from 'p-map';
import { Broker } from '../aws/broker.js';
import type { Stack } from '../store/stack.js';
import { chunks, groupBy, halvedToFit } from '../collections.js';
import type { Config } from '../config/config.js';
import { isReading, type Reading } from '../model/reading.js';
import { hash53 } from '../hash.js';
import { LIMITS } from '../limits.js';
import { NO_DEVICE, queues, topics, typeField } from '../names.js';
import { encodeReadings, encodeUnreadable, topicLevel } from '../ingest/payloads/index.js';
import { envelopeOf } from './messages.js';
import { repeatMarker, type Sendable } from './repeats.js';

const DEVICES_AT_ONCE = 8;

type Publish = (message: {
  readonly partition: string;
  readonly topic: string;
  readonly payload: Uint8Array;
}) => Promise<unknown>;

/** Publishes through IoT Core, or straight to the inboxes of a stack that has no IoT rules. */
export function publisher(stack: Stack): Publish {
  if (stack.config.weir.deployment.iotRules) {
    const broker = new Broker(stack);
    return ({ topic, payload }) => broker.publish(topic, payload);
  }
  return ({ partition, topic, payload }) => {
    const rule = { kind: 'readings', partition, ...typeField(stack.config.type) } as const;
    const body = envelopeOf(rule, topic, payload);
    return stack.queues.sendAll([{ queue: queues.inbox(stack.config.weir.name, partition), body }]);
  };
}

interface SenderOptions {
  /** The most readings in one message. */
  readonly batch: number;
  /** Default: each device keeps to one partition, and the fleet is spread over all. */
  readonly partition?: string;
}

/** Sends rows as their devices would: each device's in order, on its own topic. */
export function sender(
  config: Config,
  publish: Publish,
  options: SenderOptions,
): (rows: readonly Sendable[]) => Promise<void> {
  const homes = config.partitions.filter(({ available }) => available).map(({ name }) => name);
  const markRepeat = repeatMarker();
  const encode = (readings: readonly Reading[]): Uint8Array => encodeReadings(config, readings);
  let turn = 0;

  async function sendDevice([device, rows]: [string | null, Sendable[]]): Promise<void> {
    const level = device === null ? NO_DEVICE : topicLevel(device);
    const payloads = [
      ...chunks(rows.filter(isReading), options.batch).flatMap((batch) =>
        halvedToFit(batch, encode, ({ length }) => length <= LIMITS.payloadBytes),
      ),
      ...rows.flatMap((row) => (isReading(row) ? [] : [encodeUnreadable(row)])),
    ];
    for (const payload of payloads) {
      const spread = device === null ? turn++ : hash53(device);
      const partition = options.partition ?? homes[spread % homes.length];
      const topic = topics.readings(config.weir.name, partition, level);
      await publish({ partition, topic, payload });
    }
  }

  return async (rows) => {
    const byDevice = groupBy(rows.map(markRepeat), ({ device }) => device);
    await pMap(byDevice, sendDevice, { concurrency: DEVICES_AT_ONCE });
  };
}
