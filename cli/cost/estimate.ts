import type { Resource } from '../../infra/local/template/deployment.js';
import { METRICS, VALUE_METRICS } from '../../lib/aws/metrics.js';
import { sum } from '../../lib/maths/numbers.js';
import type { Trial } from './driver.js';
import { isOfSeal, sealing } from './lake.js';
import { MONTH_SECONDS } from './prices.js';
import { LONG_POLL_SECONDS, POLLERS, readingsPerSecond, type Traffic } from './traffic.js';
import { Usage, type Charge } from './usage.js';

/** A month's usage, in four parts that add up to the bill. */
export interface Estimate {
  readonly readings: number;
  /** The mean number of messages in one invocation of the sort. */
  readonly inboxBatch: number;
  readonly shards: number;
  /** With no traffic at all: alarms, the dashboard, metrics, polls of empty queues and schedules. */
  readonly idle: Usage;
  /** From the rule to the lake and the subscribers. */
  readonly processing: Usage;
  /** IoT Core's charge for the devices' messages, which any use of them would pay. */
  readonly broker: Usage;
  /** Keeping one month's data for a month. Without `retention`, each month adds as much again. */
  readonly storage: Usage;
}

/** One device type's trial, and its share of the traffic. */
export interface TypeTrial {
  readonly trial: Trial;
  readonly traffic: Traffic;
}

/** Adds up device types. What they share, such as the dashboard and the metrics, is paid for once. */
export function estimateAll(types: readonly TypeTrial[]): Estimate {
  const parts = types.map(({ trial, traffic }) => estimate(trial, traffic));
  const total = (part: 'idle' | 'processing' | 'broker' | 'storage'): Usage =>
    parts.reduce((usage, own) => usage.plus(own[part]), new Usage());
  const processing = total('processing');
  if (types.some(({ traffic }) => traffic.devices > 0)) {
    processing.add('Custom metrics', 'gate', VALUE_METRICS.length);
  }
  const readings = sum(parts.map((part) => part.readings));
  return {
    readings,
    inboxBatch: readings / sum(parts.map((part) => part.readings / part.inboxBatch)),
    shards: sum(parts.map((part) => part.shards)),
    idle: total('idle').plus(sharedIdleUsage(types[0].trial)),
    processing,
    broker: total('broker'),
    storage: total('storage'),
  };
}

/** Scales a trial to a month of the traffic, without what device types share. */
function estimate(whole: Trial, traffic: Traffic): Estimate {
  const trial = withoutSeals(whole);
  const { perReading, backlog, inboxBatch, shards } = trial;
  const readings = readingsPerSecond(traffic) * MONTH_SECONDS;
  const staged = readings * perReading.quantity('S3 writes and lists', 'store: PutObject');
  const seals = sealing(whole, { readings, staged });
  const usage = perReading
    .times(readings)
    .plus(seals.busy)
    .plus(exchanging(trial, (readings * backlog.deltas) / backlog.readings));
  const standing = standingUsage(trial.resources.filter(isOfPartition));
  const isBroker = ({ unit, by }: Charge): boolean => unit === 'IoT messages' && by === 'devices';
  const isStorage = ({ unit }: Charge): boolean => unit.endsWith('GB-months');
  return {
    readings,
    inboxBatch,
    shards,
    idle: standing
      .plus(trial.exchanges.none.usage, exchangesPerMonth(trial.config))
      .plus(seals.idle),
    processing: usage.only((charge) => !isBroker(charge) && !isStorage(charge)),
    broker: usage.only(isBroker),
    storage: usage.only(isStorage),
  };
}

/** The local stack seals at every exchange, and AWS on a schedule of its own. */
function withoutSeals(trial: Trial): Trial {
  const { none, one, many } = trial.exchanges;
  const rest = (run: typeof none): typeof none => ({
    ...run,
    usage: run.usage.only((charge) => !isOfSeal(charge)),
  });
  return { ...trial, exchanges: { none: rest(none), one: rest(one), many: rest(many) } };
}

function sharedIdleUsage({ resources }: Trial): Usage {
  const metrics = Object.keys(METRICS).length - VALUE_METRICS.length;
  const standing = standingUsage(resources.filter((resource) => !isOfPartition(resource)));
  return standing.add('Custom metrics', 'functions', metrics);
}

/** Each partition is a nested stack. */
function isOfPartition({ id }: Resource): boolean {
  return id.split('/').length > 2;
}

/** What resources cost by only being there. */
function standingUsage(resources: readonly Resource[]): Usage {
  const ofType = (type: string): Resource[] => resources.filter((r) => r.type === `AWS::${type}`);
  const usage = new Usage().add('Dashboards', 'dashboard', ofType('CloudWatch::Dashboard').length);
  for (const { properties } of ofType('Lambda::EventSourceMapping')) {
    const isFifo = String(properties.EventSourceArn).endsWith('.fifo');
    const polls = (POLLERS * MONTH_SECONDS) / LONG_POLL_SECONDS;
    usage.add(isFifo ? 'SQS FIFO requests' : 'SQS requests', 'idle polling', polls);
  }
  for (const { properties } of ofType('CloudWatch::Alarm')) {
    const { Metrics } = properties as { Metrics?: { MetricStat?: object }[] };
    // An alarm on a query is billed for the metrics that it finds, which are taken to be one.
    usage.add('Alarm metrics', 'alarms', Metrics?.filter((m) => m.MetricStat).length || 1);
  }
  return usage;
}

/** What `deltas` a month add to the idle exchanges, and the gates' fetching of each new snapshot. */
function exchanging({ exchanges, refresh, backlog, config }: Trial, deltas: number): Usage {
  const { none, one, many } = exchanges;
  const runs = exchangesPerMonth(config);
  const busyRuns = runs * -Math.expm1(-deltas / runs);
  const perFurtherDelta = many.usage.plus(one.usage, -1).times(1 / (backlog.deltas - 1));
  const fetches = Math.min(deltas, busyRuns * POLLERS * config.partitions.length);
  return new Usage()
    .plus(one.usage.plus(none.usage, -1), busyRuns)
    .plus(perFurtherDelta, deltas - busyRuns)
    .plus(
      refresh.usage.only(({ by }) => by === 'gate: Query on state'),
      fetches,
    )
    .only(({ quantity }) => quantity > 0);
}

function exchangesPerMonth({ weir }: Trial['config']): number {
  return MONTH_SECONDS / (weir.deployment.exchangeMinutes * 60);
}
