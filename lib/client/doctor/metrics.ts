/** An alarm on a metric that does not exist stays quiet for ever, and nothing in AWS says so. */
import type { Metric, MetricAlarm } from '@aws-sdk/client-cloudwatch';
import { METRIC_NAMESPACE, METRICS } from '../../aws/metrics.js';
import { take } from '../../collections.js';
import { MINUTE } from '../../time.js';
import type { DeployedAlarm } from './alarms.js';
import { ok, problem, unchecked, type Diagnosis, type Remark } from './diagnosis.js';
import type { Examination } from './deployed.js';

/** ListMetrics can take this long to show a new metric. It forgets one after two weeks of silence. */
const MINUTES_UNTIL_LISTED = 15;

/** A Metrics Insights query takes a metric under any dimensions, so its `Metric` here lists none. */
const INSIGHTS_QUERY = /^SELECT \w+\("?([^")]+)"?\) FROM (?:SCHEMA\()?"?([^\s",)]+)/i;

/** Whether CloudWatch has the metrics that `alarms` watch. */
export function checkMetrics(
  { stack, deployed, calls }: Examination,
  alarms: readonly DeployedAlarm[],
): Promise<Diagnosis[]> {
  const { cloudwatch } = calls.services;
  const listings = new Map<string, Promise<{ Metrics?: Metric[] }[]>>();

  /** The metrics of one name. A hundred partitions share the listing. */
  async function listed({ Namespace, MetricName }: Metric): Promise<Metric[]> {
    const key = nameOf({ Namespace, MetricName });
    const pages =
      listings.get(key) ?? take(cloudwatch.paginateListMetrics({ Namespace, MetricName }));
    listings.set(key, pages);
    return (await pages).flatMap(({ Metrics = [] }) => Metrics);
  }

  /** An action's failures have the same dimensions as its successes, which a healthy rule has. */
  async function compareWithSuccesses(metric: Metric): Promise<Remark | undefined> {
    if (!dimension(metric, 'ActionType')) return undefined;
    const success = { ...metric, MetricName: 'Success' };
    const ofRule = (await listed(success))
      .filter((other) => dimension(other, 'RuleName') === dimension(metric, 'RuleName'))
      .map(nameOf);
    if (ofRule.length === 0 || ofRule.includes(nameOf(success))) return undefined;
    return problem(
      `The rule reports under other dimensions, as in ${ofRule[0]}, so its alarm can never fire.`,
      "Report this as a fault of Weir's, and add an alarm on those dimensions meanwhile.",
    );
  }

  async function remarkOnMetric(metric: Metric): Promise<Remark> {
    const matches = (other: Metric): boolean =>
      !metric.Dimensions || nameOf(other) === nameOf(metric);
    if ((await listed(metric)).some(matches)) return ok('It has data.');
    if (appearsOnlyOnFailure(metric)) {
      return (await compareWithSuccesses(metric)) ?? ok('No data: it appears only on failure.');
    }
    if (!isWeirs(metric, METRICS.exchanges)) {
      return unchecked(
        'No data in the last two weeks: it appears only with traffic.',
        `Run this again ${MINUTES_UNTIL_LISTED} minutes after some has passed. If it has none then, its alarm can never fire.`,
      );
    }
    const minutes = MINUTES_UNTIL_LISTED + stack.config.weir.deployment.exchangeMinutes;
    return Date.now() - deployed.changedAt < minutes * MINUTE
      ? unchecked('No data yet.', `Run this again ${minutes} minutes after the deployment.`)
      : problem(
          'It has no data, though every exchange reports it.',
          'If the exchange runs, check that it may write to its log group: metrics travel in the log.',
        );
  }

  const metrics = alarms.flatMap(({ live }) => (live ? metricsOf(live) : []));
  const watched = new Map(metrics.map((metric) => [nameOf(metric), metric]));
  const subjects = [...watched].map(([name, metric]) => ({ name, metric }));
  return calls.each(subjects, async ({ metric }) => [await remarkOnMetric(metric)]);
}

function metricsOf(alarm: MetricAlarm): Metric[] {
  const { Namespace, MetricName, Dimensions = [], Metrics = [] } = alarm;
  if (MetricName) return [{ Namespace, MetricName, Dimensions }];
  return Metrics.flatMap(({ MetricStat, Expression = '' }) => {
    if (MetricStat) return { Dimensions: [], ...MetricStat.Metric };
    const query = INSIGHTS_QUERY.exec(Expression);
    return query ? { Namespace: query[2], MetricName: query[1] } : [];
  });
}

/** Lambda's errors and throttles are not among these: it reports them as 0 when a function runs. */
function appearsOnlyOnFailure(metric: Metric): boolean {
  if (metric.Namespace !== 'AWS/IoT') return isWeirs(metric, METRICS.retried);
  return /Failure|Error|Throttle|NotFound/.test(metric.MetricName ?? '');
}

function isWeirs({ Namespace, MetricName }: Metric, name: string): boolean {
  return Namespace === METRIC_NAMESPACE && MetricName === name;
}

function dimension({ Dimensions }: Metric, name: string): string | undefined {
  return Dimensions?.find(({ Name }) => Name === name)?.Value;
}

/** Such as `AWS/IoT Failure ActionType=SQS RuleName=weir_plant_facts`. It identifies the metric. */
function nameOf({ Namespace, MetricName, Dimensions = [] }: Metric): string {
  const dimensions = Dimensions.map(({ Name, Value }) => `${Name}=${Value}`).sort();
  return [Namespace, MetricName, ...dimensions].join(' ');
}
