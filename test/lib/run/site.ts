import { openLake } from '../../../lib/store/lake/open.js';
import { SQS } from '../../../lib/aws/service-limits.js';
import { incidents, quarantined, readings, status } from '../../../lib/client/index.js';
import { take } from '../../../lib/collections.js';
import { parseConfig } from '../../../lib/config/config.js';
import { fit } from '../../../lib/engine/gate/index.js';
import { encodeSnapshot } from '../../../lib/formats/model/index.js';
import { queues, topics } from '../../../lib/names.js';
import { exchangeTypes } from '../../../lib/run/exchange/run.js';
import { sealLake } from '../../../lib/run/seal.js';
import { storeStage } from '../../../lib/run/store.js';
import { gateStage } from '../../../lib/run/gate/stage.js';
import { sortStage } from '../../../lib/run/sort/stage.js';
import { HOUR, SECOND } from '../../../lib/time.js';
import { DEVICES, payloads, PLANT, START } from '../../support/fleet.js';
import { memoryStack } from './memory-aws.js';

/** How long a queue hides a message that was handed back. */
const VISIBILITY = 30 * SECOND;

export const clock = { now: 0 };
Date.now = () => clock.now;
beforeEach(() => void (clock.now = START + HOUR));

const plantHistory = DEVICES.flatMap((device) =>
  payloads(device, 0, 50).map(({ time, temperature, humidity }) => ({
    ...{ device, time, values: [temperature, humidity] },
  })),
).sort((a, b) => a.time - b.time);

/**
 * The sort, the gate, the store and the exchange of one stack, in memory and on `clock`. Nothing runs
 * until the test says so.
 *
 * @param history What its model was fitted to. With none, it is in its warm-up.
 */
export async function site(input: object = PLANT, history = plantHistory) {
  const config = parseConfig({ ...input, gate: { settleSeconds: 0, ...input.gate } });
  const { stack, aws, objects } = await memoryStack(config);
  if (history.length > 0) {
    const model = encodeSnapshot(fit(config, history));
    await stack.snapshots.commit(await stack.snapshots.head(), { model });
  }

  const [warnings, told, metrics] = [[], [], {}];
  const invocation = {
    hasTime: () => true,
    count: (name, n) => (metrics[name] = (metrics[name] ?? 0) + n),
    warn: (message, cause) => warnings.push(`${message}: ${cause}`),
    postpone: (message, seconds) => (message.visibleAt = clock.now + seconds * SECOND),
  };
  const gateOf = (type) => ({
    ...stack.ofType(type),
    openLake: () => openLake(stack.ofType(type)),
  });
  const coldGate = () => gateStage(stack, gateOf);
  const stages = {
    inbox: sortStage(stack),
    shards: coldGate(),
    store: storeStage(stack, await stack.objects()),
  };
  const waiting = (kind: string) =>
    aws.sent.filter(({ queue }) => queue.startsWith(queues.prefix(config.weir.name) + kind));

  /** A FIFO queue keeps a group back while one of its messages is hidden. */
  function receivable(kind: string) {
    const all = waiting(kind);
    const hidden = all.filter(({ visibleAt }) => visibleAt > clock.now);
    const blocked = new Set(hidden.map(({ id, group = id }) => group));
    const visible = all.filter(({ id, group = id }) => !blocked.has(group));
    return kind === 'shards' ? visible.slice(0, SQS.batchEntries) : visible;
  }

  /** Gives a function one batch. @returns The messages that it finished. */
  async function deliver(kind: string, batch = receivable(kind), changes = {}) {
    if (batch.length === 0) return [];
    for (const message of batch)
      Object.assign(message, { receives: message.receives + 1, visibleAt: clock.now + VISIBILITY });
    const done = await stages[kind](batch, { ...invocation, ...changes }).catch(
      (error) => (invocation.warn('The batch failed', error), []),
    );
    const finished = new Set(done);
    aws.sent = aws.sent.filter((message) => !finished.has(message));
    return done;
  }

  /** Runs every function until none has a message that it can be given now. */
  async function work() {
    for (const kind of Object.keys(stages)) while (receivable(kind).length > 0) await deliver(kind);
  }

  const self = {
    ...{ stack, aws, objects, stages, warnings, told, metrics, coldGate, waiting, deliver, work },
    tell: async (bulletin) => void told.push(bulletin),
    exchange: () => exchangeTypes(stack, undefined, (own) => self.tell(own), invocation),
    seal: async () => sealLake(stack, await openLake(stack), invocation),

    /** As the rule does. @returns The message in the inbox. */
    async publish(device: string, payload: unknown, fields = {}) {
      const text = typeof payload === 'string' ? payload : JSON.stringify(payload);
      const [{ name: partition }] = config.partitions;
      const body = {
        ...{ v: 1, kind: 'readings', partition, receivedAt: clock.now },
        topic: topics.readings(config.weir.name, partition, device),
        payload: Buffer.from(text).toString('base64'),
        ...fields,
      };
      await stack.queues.sendAll([{ queue: queues.inbox(config.weir.name, partition), body }]);
      return aws.sent.at(-1);
    },

    /** Lets time pass until the queues are empty, and the exchange has merged the result. */
    async drain() {
      const left = () => Object.keys(stages).flatMap(waiting);
      for (let idle = 0; idle < 2; idle = left().length === 0 ? idle + 1 : 0) {
        await work();
        await self.exchange();
        const hidden = left().filter(({ visibleAt }) => visibleAt > clock.now);
        if (hidden.length > 0) clock.now = Math.min(...hidden.map(({ visibleAt }) => visibleAt));
      }
    },

    stored: (filter = {}) => take(readings(stack, filter)),
    refused: (filter = {}) => take(quarantined(stack, filter)),
    incidents: () => take(incidents(stack)),

    /** Drains, and says where the readings went. */
    async outcome() {
      await self.drain();
      return {
        stored: (await self.stored()).length,
        refused: (await self.refused()).map(({ reason }) => reason).sort(),
        counted: (await status(stack)).rows,
      };
    },
  };
  return self;
}
