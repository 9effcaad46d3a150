import type { MqttClient } from 'mqtt';
import { setClock } from '../../infra/local/clock.js';
import type { LocalStack } from '../../infra/local/index.js';
import type { MappingProperties } from '../../infra/local/lambda/mapping.js';
import type { QueueDepth } from '../../infra/local/services/queues.js';
import type { Resource } from '../../infra/local/template/deployment.js';
import { DirectoryTable } from '../../lib/aws/directory.js';
import type { Stack } from '../../lib/store/stack.js';
import { groupBy, range, take } from '../../lib/collections.js';
import type { Config } from '../../lib/config/config.js';
import { sum } from '../../lib/maths/numbers.js';
import { seededRandom } from '../../lib/maths/random.js';
import { nameIn, queues, topics } from '../../lib/names.js';
import { encodeReadings } from '../../lib/ingest/payloads/index.js';
import { settleSecondsOnAws } from '../../lib/store/lake/pace.js';
import { typePrefix } from '../../lib/formats/keys.js';
import type { PackedDevice } from '../../lib/store/shards/checkpoint.js';
import { shardQueue } from '../../lib/store/shards/packing.js';
import { WHOLE } from '../../lib/store/shards/parcel.js';
import { bitsFor } from '../../lib/store/shards/shards.js';
import { SECOND } from '../../lib/time.js';
import { Fleet, type FleetReading } from './fleet.js';
import type { Meter, Metered } from './meter.js';
import { Poller, POLLERS, readingsPerSecond, type Traffic } from './traffic.js';
import type { Usage } from './usage.js';

/** Many devices, so that the model knows the whole space and refuses about its usual share. */
export const WARMUP = { devices: 125, readings: 8 };
/** After this many more readings of a device, all the checks are at work. */
const HEAD_START = 24;
/** The least that is metered of a shard, in settle times and in messages. */
const SHARD_SAMPLE = { settles: 3, messages: 24 };
/** The most that is played a second. Denser traffic is slowed down with its batches unchanged, which bounds the work. */
const DENSEST = { messages: 80, readings: 300, parcels: 3 };
/** The fewest messages that are played a second. At this rate each is alone in its batch already. */
const SPARSEST = 0.001;
/** In seconds. A device that is not heard for much longer is forgotten. */
const LONGEST_HEAD_START = 1e7;
/** The sort is metered until it has had this many batches or readings. `largestBatch` is in readings. */
const SORT_SAMPLE = { batches: 100, readings: 2500, largestBatch: 10_000 };

const ONCE_A_STORE_BATCH = /^(Lambda requests|Log GB), store$|store: (PutObject|Query)/;

/** What a local run of some traffic consumed. */
export interface Trial {
  readonly config: Config;
  readonly resources: readonly Resource[];
  readonly shards: number;
  readonly inboxBatch: number;
  /** For each reading, from the device to the store and the subscribers. */
  readonly perReading: Usage;
  /** One message, whose gate must first fetch the snapshot that an exchange has changed. */
  readonly refresh: Metered;
  /** What had gathered for the exchange `many`, and for the seal that runs with it. */
  readonly backlog: Record<'readings' | 'deltas' | 'staged', number>;
  /** An exchange of no deltas, of one, and of the backlog. */
  readonly exchanges: Record<'none' | 'one' | 'many', Metered>;
}

interface Parts {
  readonly local: LocalStack;
  readonly stack: Stack;
  readonly device: MqttClient;
  readonly meter: Meter;
}

/**
 * Gives each function the batches that it would get on AWS. Shards are alike, so one stands for them
 * all. It is played on a clock that the driver sets, and its gate chooses when it is next invoked.
 */
export class Driver {
  private readonly random = seededRandom(1);
  private readonly fleet: Fleet;
  /** With no traffic, one device still shows what the stack costs before and after a reading. */
  private readonly traffic: Traffic;
  private readonly inbox: string;
  private readonly inboxPoller: Poller;
  private readonly settleTime: number;

  constructor(
    private readonly parts: Parts,
    private readonly config: Config,
    traffic: Traffic,
  ) {
    this.traffic = { ...traffic, devices: Math.max(traffic.devices, 1) };
    this.fleet = new Fleet({ ...traffic, ...config, ...WARMUP, prefix: 'sensor', seed: 1 });
    this.settleTime = (config.gate.settleSeconds ?? settleSecondsOnAws(config.weir)) * SECOND;
    this.inbox = queues.inbox(config.weir.name, config.partitions[0].name);
    const messages = readingsPerSecond(this.traffic) / traffic.readingsPerMessage;
    this.inboxPoller = this.pollerOf(this.inbox, messages / config.partitions.length);
  }

  async run(): Promise<Trial> {
    const { local, meter, stack } = this.parts;
    const exchange = (): Promise<Metered> => meter.during(() => local.exchange());
    const { bits, devices } = await this.fillShard();
    const { ofGate, readings } = await this.playShard(devices);
    const { ofStore, staged } = await this.playStore(readings);
    const deltas = (await take(stack.deltas.list())).length;
    const many = await exchange();
    await this.sendAndSettle(0, 0);
    await local.exchange();
    const refresh = await meter.during(() => this.sendAndSettle(1, 1));
    const one = await exchange();
    // A month has many of these, so a hiccup of this machine must not be taken for their length.
    const idle = [await exchange(), await exchange(), await exchange()];
    const [none] = idle.sort((a, b) => a.usage.dollars - b.usage.dollars);
    return {
      config: this.config,
      resources: local.resources,
      shards: 2 ** bits,
      inboxBatch: this.inboxPoller.messagesPerBatch,
      perReading: (await this.playSort(bits)).plus(ofGate).plus(ofStore),
      refresh,
      backlog: { readings, deltas, staged },
      exchanges: { none, one, many },
    };
  }

  /** Ends the warm-up, and gives the shard its share of the fleet as copies of the first devices. */
  private async fillShard(): Promise<Record<'bits' | 'devices', number>> {
    const { local, stack } = this.parts;
    for (const readings of [WARMUP.readings, HEAD_START]) {
      await this.sendAndSettle(WARMUP.devices, readings);
      await local.exchange();
    }
    const [{ devices: first }] = await stack.shards.read(WHOLE);
    const deviceBytes = sum([...first.values()].map(({ data }) => data.length)) / first.size;
    const bits = bitsFor(this.config, this.traffic.devices * deviceBytes);
    const names = this.fleet.resize(Math.ceil(this.traffic.devices / 2 ** bits));
    const copies = names.map(([name, like]) => [name, first.get(like) as PackedDevice] as const);
    await stack.shards.update(WHOLE, () => Promise.resolve({ devices: new Map(copies) }));
    return { bits, devices: names.length };
  }

  /** Leaves what the gate sends in the queues. @returns Its usage for each reading, and how many it judged. */
  private async playShard(devices: number): Promise<{ ofGate: Usage; readings: number }> {
    const { config, traffic, inboxPoller, settleTime } = this;
    const { intervalSeconds, readingsPerMessage } = traffic;
    const pollers = POLLERS * config.partitions.length;
    const messages = devices / intervalSeconds / readingsPerMessage;
    const stretch = Math.max(
      Math.min(1, messages / SPARSEST),
      messages / DENSEST.messages,
      (messages * readingsPerMessage) / DENSEST.readings,
      Math.min(messages, pollers / inboxPoller.seconds) / DENSEST.parcels,
    );
    const [gap, window] = [1 / messages, inboxPoller.seconds].map(
      (time) => time * stretch * SECOND,
    );
    const leadIn = window + settleTime;
    const end = leadIn + Math.max(SHARD_SAMPLE.settles * settleTime, SHARD_SAMPLE.messages * gap);

    // The pollers end their windows in turn, and a message goes to any one of them.
    const [start, turn] = [Date.now() + devices * gap, window / pollers];
    const sent = range(Math.ceil(end / gap)).map((i) => ({
      readings: this.message(readingsPerMessage, stretch * intervalSeconds, start + i * gap),
      sortedAt: turn * Math.ceil((i * gap) / turn + this.random() * (pollers - 1)),
    }));
    const batches = [...groupBy(sent, ({ sortedAt }) => sortedAt)].sort(([a], [b]) => a - b);
    const play = (from: number, until: number): Promise<Metered> =>
      this.parts.meter.during(async () => {
        for (const [sortedAt, batch] of batches.filter(([at]) => at >= from && at < until)) {
          await this.runGate(start + sortedAt);
          await this.sort(batch.map(({ readings }) => readings));
        }
        await this.runGate(start + until);
      });
    const [first, steady] = [await play(0, leadIn), await play(leadIn, end)];
    const ofGate = steady.usage
      .only(({ by }) => by.startsWith('gate'))
      .add('SQS FIFO requests', 'gate: ReceiveMessage', steady.invocations.get('gate') ?? 0);
    return { ofGate: ofGate.times(1 / steady.judged), readings: first.judged + steady.judged };
  }

  /** Works off what the gate sent for these readings. @returns The usage for each, and the batches that it staged. */
  private async playStore(readings: number): Promise<{ ofStore: Usage; staged: number }> {
    const waiting = await this.waiting(readings);
    const batches = sum(waiting.map(({ ready, poller }) => ready / poller.messagesPerBatch));
    const { usage, invocations } = await this.parts.meter.during(() => this.deliverAll(readings));
    const staged = invocations.get('store') ?? 1;
    // One shard's sample can be too small to fill a batch, and then pays too often for what a batch pays once.
    const once = usage.only(({ unit, by }) => ONCE_A_STORE_BATCH.test(`${unit}, ${by}`));
    return { ofStore: usage.plus(once, batches / staged - 1).times(1 / readings), staged };
  }

  /** Sorts whole batches among all the shards, which nothing then judges. @returns The usage for each reading. */
  private async playSort(bits: number): Promise<Usage> {
    const { meter, stack } = this.parts;
    const { devices, readingsPerMessage, intervalSeconds } = this.traffic;
    const directory = new DirectoryTable(stack.tables.ledger.under(typePrefix(this.config.type)));
    for (const i of range(2 ** bits)) {
      const shard = WHOLE + (2 ** bits + i).toString(2).slice(1);
      await directory.put({ shard, revision: 1, dueAt: 0 });
    }
    const most = Math.ceil(SORT_SAMPLE.largestBatch / readingsPerMessage);
    this.fleet.resize(Math.min(devices, most));
    let messages = 0;
    const { usage } = await meter.during(async () => {
      for (let i = 0; i < SORT_SAMPLE.batches; i++) {
        const size = Math.min(this.inboxPoller.drawBatch(this.random), most);
        await this.sort(range(size).map(() => this.message(readingsPerMessage, intervalSeconds)));
        if ((messages += size) * readingsPerMessage >= SORT_SAMPLE.readings) break;
      }
      meter.onReceives('sort', messages / this.inboxPoller.messagesPerReceive);
    });
    return usage.times(1 / (messages * readingsPerMessage));
  }

  private async sendAndSettle(messages: number, readings: number): Promise<void> {
    const interval = Math.min(this.traffic.intervalSeconds, LONGEST_HEAD_START / HEAD_START);
    setClock(Math.ceil(Date.now() + readings * interval * SECOND));
    await this.sort(range(messages).map(() => this.message(readings, interval)));
    await this.runGate(Date.now() + 2 * this.settleTime + SECOND);
    // Nothing here depends on the batches, so they are as large as can be.
    await this.deliverAll(Number.EPSILON);
  }

  /** The next device's readings, of which the last is taken `at` that time. */
  private message(count: number, intervalSeconds: number, at = Date.now()): FleetReading[] {
    return this.fleet.next(count).map((reading, i) => ({
      ...reading,
      time: Math.round(at - (count - 1 - i) * intervalSeconds * SECOND),
    }));
  }

  private async sort(messages: readonly FleetReading[][]): Promise<void> {
    const { local, device, meter } = this.parts;
    const { partitions, weir } = this.config;
    const publish = (readings: FleetReading[]): Promise<unknown> => {
      const payload = Buffer.from(encodeReadings(this.config, readings));
      meter.onPublication(payload.length, this.traffic.basicIngest);
      const topic = topics.readings(weir.name, partitions[0].name, readings[0].device);
      return device.publishAsync(topic, payload, { qos: 1 });
    };
    await Promise.all(messages.map(publish));
    while ((await local.step(this.inbox)) > 0);
  }

  /** Moves the clock on, and invokes the gate whenever its queue has anything for it. */
  private async runGate(until: number): Promise<void> {
    const { local } = this.parts;
    const { queue } = shardQueue(this.config, WHOLE);
    for (;;) {
      while ((await local.step(queue)) > 0);
      const isKept = (await local.depths()).some(
        ({ name, inFlight }) => name === queue && inFlight > 0,
      );
      if (Date.now() >= until) return;
      setClock(Math.ceil(isKept ? Math.min(Date.now() + SECOND, until) : until));
    }
  }

  private async deliverAll(readings: number): Promise<void> {
    const { local, meter } = this.parts;
    const waiting = await this.waiting(readings);
    for (const { name, ready, poller } of waiting) {
      while ((await local.step(name, poller.drawBatch(this.random))) > 0);
      const [family] = name.slice(queues.prefix(this.config.weir.name).length).split('-');
      meter.onReceives(family, ready / poller.messagesPerReceive);
    }
    if (waiting.length > 0) await this.deliverAll(readings);
  }

  /** The queues behind the gate that have messages. Each is polled as if every `readings` of the whole fleet sent it as many. */
  private async waiting(readings: number): Promise<(QueueDepth & { poller: Poller })[]> {
    const perSecond = readingsPerSecond(this.traffic) / readings;
    return (await this.parts.local.depths())
      .filter(({ name, ready }) => ready > 0 && !name.endsWith('.fifo') && this.mappingOf(name))
      .map((queue) => ({ ...queue, poller: this.pollerOf(queue.name, perSecond * queue.ready) }));
  }

  private pollerOf(queue: string, messagesPerSecond: number): Poller {
    const { MaximumBatchingWindowInSeconds = 0, BatchSize = 1 } = this.mappingOf(queue) ?? {};
    return new Poller(messagesPerSecond, MaximumBatchingWindowInSeconds, BatchSize);
  }

  private mappingOf(queue: string): MappingProperties | undefined {
    return this.parts.local.resources
      .map(({ properties }) => properties as unknown as MappingProperties)
      .find(({ EventSourceArn = '' }) => nameIn(EventSourceArn) === queue);
  }
}
