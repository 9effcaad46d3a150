import type { Resource } from '../../infra/local/template/deployment.js';
import { METRICS, VALUE_METRICS } from '../../lib/aws/metrics.js';
import type { Trial } from './driver.js';
import { isOfSeal, sealing } from './lake.js';
import { MONTH_SECONDS } from './prices.js';
import { LONG_POLL_SECONDS, POLLERS, readingsPerSecond, type Traffic } from './traffic.js';
import { Usage } from './usage.js';

interface Estimate {
  /** With no traffic at all: alarms, the dashboard, metrics, polls of empty queues and schedules. */
  readonly idle: Usage;
  /** What the traffic adds. */
  readonly busy: Usage;
}

/** One device type's trial, and its share of the traffic. */
export interface TypeTrial {
  readonly trial: Trial;
  readonly traffic: Traffic;
}

/** A month's usage. What device types share, such as the dashboard and the metrics, is paid for once. */
export function estimateAll(types: readonly TypeTrial[]): Estimate {
  const shared = types[0].trial.resources.filter((resource) => !isOfPartition(resource));
  const idleMetrics = Object.keys(METRICS).length - VALUE_METRICS.length;
  const busyMetrics = types.some(({ traffic }) => traffic.devices > 0) ? VALUE_METRICS.length : 0;
  let idle = standingUsage(shared).add('Custom metrics', 'functions', idleMetrics);
  let busy = new Usage().add('Custom metrics', 'gate', busyMetrics);
  for (const type of types.map(estimate))
    [idle, busy] = [idle.plus(type.idle), busy.plus(type.busy)];
  return { idle, busy };
}

/** Scales a trial to a month of its traffic, without what device types share. */
function estimate({ trial, traffic }: TypeTrial): Estimate {
  const readings = readingsPerSecond(traffic) * MONTH_SECONDS;
  const staged = readings * trial.perReading.quantity('S3 writes and lists', 'store: PutObject');
  const [exchanges, seals] = [exchanging(trial, readings), sealing(trial, { readings, staged })];
  return {
    idle: standingUsage(trial.resources.filter(isOfPartition))
      .plus(exchanges.idle)
      .plus(seals.idle),
    busy: trial.perReading.times(readings).plus(exchanges.busy).plus(seals.busy),
  };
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

/** A month of exchanges, with the gates' fetching of each new snapshot. */
function exchanging({ exchanges, refresh, backlog, config }: Trial, readings: number): Estimate {
  // The local stack seals at every exchange, and AWS on a schedule of its own.
  const [none, one, many] = [exchanges.none, exchanges.one, exchanges.many].map(({ usage }) =>
    usage.only((charge) => !isOfSeal(charge)),
  );
  const runs = MONTH_SECONDS / (config.weir.deployment.exchangeMinutes * 60);
  const deltas = (readings * backlog.deltas) / backlog.readings;
  const busyRuns = runs * -Math.expm1(-deltas / runs);
  const perFurtherDelta = many.plus(one, -1).times(1 / (backlog.deltas - 1));
  const perFetch = refresh.usage.only(({ by }) => by === 'gate: Query on state');
  const busy = perFetch
    .times(Math.min(deltas, busyRuns * POLLERS * config.partitions.length))
    .plus(one.plus(none, -1), busyRuns)
    .plus(perFurtherDelta, deltas - busyRuns);
  return { idle: none.times(runs), busy: busy.only(({ quantity }) => quantity > 0) };
}
