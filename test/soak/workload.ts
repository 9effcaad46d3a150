import { Fleet } from '../../cli/cost/fleet.js';
import type { Random } from '../../lib/maths/random.js';
import { chunks } from '../../lib/collections.js';
import type { Config, ConfigInput } from '../../lib/config/config.js';
import { DEFAULT_TYPE, NO_DEVICE, topics } from '../../lib/names.js';

const DEVICES = 24;
/** These send an id and no time, and these neither a name nor anything to know a resend by. */
const CLOCKLESS = ['sensor-0021', 'sensor-0022'];
const NAMELESS = ['sensor-0023', 'sensor-0024'];
export const FOLLOWED = ['sensor-0001', 'sensor-0002'];
export const PUBLISHED_ENTITY = 'boiler';

/** An outlier's flow. Each raises an alarm, which the device's next good reading ends. */
export const SURGE = 5000;

const MAX_READINGS_A_MESSAGE = 40;
const CHANCE = {
  single: 0.3,
  outlier: 0.01,
  outOfRange: 0.03,
  unreadable: 0.01,
  malformed: 0.03,
  resend: 0.08,
  regroup: 0.08,
  facts: 0.1,
};

/** Every few messages, one of these devices sends hours of readings with a fault that comes and goes. */
const FAULTY = { devices: 3, everyMessages: 6, bad: 10, good: 18, intervalSeconds: 600 };

const WINDOW = { subscriber: 'soak', ranking: 'none', windowSize: 40, maxWait: 1 };

/** How many of a soak's readings each device type sends. Both have devices of the same names. */
export function shares(readings: number) {
  const whole = Math.floor(readings / 3);
  return { readings: readings - whole, whole };
}

export function soakConfig(total: number) {
  const { readings, whole } = shares(total);
  const warmup = (own: number) => Math.max(10, Math.min(1000, Math.floor(own / 5)));
  // `serial` is carried without being judged, and tells a reading from every other of its type.
  const variables = {
    flow: {},
    pressure: { min: 0, max: 100 },
    level: { min: 0, max: 100 },
    serial: { weight: 0, min: 0, required: true },
  };
  return {
    name: 'soak',
    partitions: ['p1', 'p2', 'p3'],
    variables,
    gate: { warmup: warmup(readings) },
    rules: {
      surge: { when: `flow > ${SURGE - 1}`, until: `flow < ${SURGE - 1}`, alarm: 'critical' },
    },
    deviceTypes: {
      whole: { partitions: 2, variables, gate: { enforce: 'reading', warmup: warmup(whole) } },
    },
    webhooks: { soak: { format: 'json', url: 'ssm:/url', key: 'ssm:/key', kinds: ['alarm'] } },
    summaries: {
      destinations: { soak: { type: 'sqs' } },
      subscriptions: [
        ...FOLLOWED.map((entity) => ({ ...WINDOW, entity, destination: 'soak' })),
        { ...WINDOW, entity: PUBLISHED_ENTITY },
      ],
    },
  } satisfies ConfigInput;
}

export interface Sent {
  device: string | null;
  /** Absent where it has an id instead. */
  time?: number;
  /** Null where the message cannot be read. */
  values: Record<string, unknown> | null;
}

/** What one device type publishes, with its mistakes and resends, and the record of what that amounts to. */
export class Workload {
  /** Each distinct reading, at the index of its serial. */
  readonly readings: Sent[] = [];
  /** Distinct facts have the values 0, 1, 2 and so on. */
  facts = 0;
  readonly resends = { resent: 0, regroupedResend: 0 };
  private readonly fleet: Fleet;
  private readonly faulty: Fleet;
  private messages = 0;
  private readonly history = new Map<string, object[]>();
  private recent: [topic: string, payload: string][] = [];
  /** A reading with no time is recognised for only 15 minutes, so it is not resent from here. */
  private readonly dated: [topic: string, payload: string][] = [];

  constructor(
    readonly config: Config,
    private readonly total: number,
    private readonly random: Random,
  ) {
    const { variables } = this.config;
    const seed = Math.floor(random() * 2 ** 32);
    this.fleet = new Fleet({
      variables,
      devices: DEVICES,
      intervalSeconds: 60,
      prefix: 'sensor',
      seed,
    });
    this.faulty = new Fleet({ ...FAULTY, variables, prefix: 'faulty', seed });
  }

  get progress() {
    return this.readings.length / this.total;
  }

  *publications(): Generator<[topic: string, payload: string]> {
    while (this.readings.length < this.total) {
      yield this.chance('malformed') ? this.malformed() : this.message();
      if (this.config.type === DEFAULT_TYPE && this.chance('facts')) yield* this.factsMessages();
      if (this.chance('resend') && this.dated.length > 0) {
        this.resends.resent++;
        // Mostly one so recent that its original is still in flight, and sometimes any.
        yield this.pick(this.random() < 0.7 ? this.recent : this.dated);
      }
      if (this.chance('regroup') && this.history.size > 0) yield* this.regrouped();
    }
  }

  private message(): [string, string] {
    const wanted = this.chance('single') ? 1 : this.upTo(MAX_READINGS_A_MESSAGE);
    const isFaulty = this.messages++ % FAULTY.everyMessages === 1;
    const [fleet, count] = isFaulty
      ? [this.faulty, FAULTY.bad + FAULTY.good]
      : [this.fleet, wanted];
    const readings = fleet.next(Math.min(count, this.total - this.readings.length));
    const { device: name } = readings[0];
    const device = NAMELESS.includes(name) ? null : name;
    const isClockless = CLOCKLESS.includes(name);

    const payloads = readings.map(({ time, values: [flow, pressure, level] }, i) => {
      const serial = this.readings.length;
      const values = {
        flow: this.chance('unreadable') ? 'wet' : this.chance('outlier') ? SURGE : flow,
        pressure,
        level: isFaulty && i < FAULTY.bad ? 250 : level,
        serial,
        // Two values of one reading, so that their releases are rivals.
        ...(this.chance('outOfRange') && { level: 250, pressure: -5 }),
        // This one is required, so its whole reading is rejected.
        ...(this.chance('outOfRange') && { serial: -1 - serial }),
      };
      // The two nameless devices would otherwise share their times.
      const own = isClockless ? { id: `r${serial}` } : { time: time + NAMELESS.indexOf(name) + 1 };
      this.readings.push({ device, time: own.time, values });
      return { ...own, ...values };
    });
    const publication: [string, string] = [this.topic(device), JSON.stringify(payloads)];
    if (device !== null) {
      this.history.set(device, [...(this.history.get(device) ?? []).slice(-200), ...payloads]);
      this.recent = [...this.recent.slice(-4), publication];
      if (!isClockless) this.dated.push(publication);
    }
    return publication;
  }

  private malformed(): [string, string] {
    const serial = this.readings.push({ device: 'garbled', values: null }) - 1;
    return [this.topic('garbled'), `{"serial":${serial},"flow":`];
  }

  /** A device's latest readings again, cut into other arrays, and maybe sent to other inboxes. */
  private *regrouped(): Generator<[string, string]> {
    const [device, payloads] = this.pick([...this.history]);
    const again = payloads.slice(-this.upTo(2 * MAX_READINGS_A_MESSAGE));
    for (const group of chunks(again, Math.ceil(again.length / this.upTo(3)))) {
      this.resends.regroupedResend++;
      yield [this.topic(device), JSON.stringify(group)];
    }
  }

  private *factsMessages(): Generator<[string, string]> {
    const facts = Array.from({ length: this.upTo(10) }, () => {
      const value = this.facts++;
      return { id: `f${value}`, subject: PUBLISHED_ENTITY, property: 'cycles', value };
    });
    const topic = topics.facts(this.config.weir.name, 'plant');
    yield [topic, JSON.stringify(facts)];
    // A fact is remembered for minutes and a soak can last longer, so its resend follows at once.
    if (!this.chance('resend')) return;
    this.resends.resent++;
    yield [topic, JSON.stringify(facts.toReversed())];
  }

  private topic(device: string | null) {
    const { partitions, weir } = this.config;
    return topics.readings(weir.name, this.pick(partitions).name, device ?? NO_DEVICE);
  }

  private chance(of: keyof typeof CHANCE) {
    return this.random() < CHANCE[of];
  }

  private upTo(most: number) {
    return 1 + Math.floor(this.random() * most);
  }

  private pick<T>(items: readonly T[]) {
    return items[this.upTo(items.length) - 1];
  }
}

/** The publications of several workloads, mixed so that they all end at about the same time. */
export function* interleaved(workloads: readonly Workload[]): Generator<[string, string]> {
  const running = new Map(workloads.map((workload) => [workload, workload.publications()]));
  while (running.size > 0) {
    const [[behind, publications]] = [...running].sort(([a], [b]) => a.progress - b.progress);
    const { done, value } = publications.next();
    if (done) running.delete(behind);
    else yield value;
  }
}
