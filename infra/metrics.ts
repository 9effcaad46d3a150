/**
 * The metrics of the alarms and the dashboard. No expression uses `FILL`: arithmetic takes a missing
 * value for 0 already, and `FILL` would put a 0 in place of a late one, which can keep an alarm quiet.
 */
import { Duration } from 'aws-cdk-lib';
import {
  MathExpression,
  Metric,
  Stats,
  type IMetric,
  type MetricOptions,
} from 'aws-cdk-lib/aws-cloudwatch';
import type { IFunction } from 'aws-cdk-lib/aws-lambda';
import {
  DEVICE_PERIOD,
  METRIC_DIMENSION,
  METRIC_NAMESPACE,
  METRICS,
  type MetricName,
} from '../lib/aws/metrics.js';
import { queues } from '../lib/names.js';

export const PERIOD = Duration.minutes(5);

const IOT_NAMESPACE = 'AWS/IoT';

/** With fewer readings in a period, one outlier would look like a wave. */
const FEWEST_READINGS = 20;

/** One device weighs at most about 1 in a period, however much it sends, so it cannot reach this alone. */
const FEWEST_DEVICES_REFUSED = 1.5;

const BY_DEVICE = '100 * devicesRefused / devices';

/** A metric that the functions of the Weir called `name` emit; by default its sum. */
export function weirMetric(name: string, metricName: MetricName, options?: MetricOptions): Metric {
  return new Metric({
    namespace: METRIC_NAMESPACE,
    metricName,
    dimensionsMap: { [METRIC_DIMENSION]: name },
    statistic: Stats.SUM,
    period: PERIOD,
    ...options,
  });
}

/**
 * The exchanges that finished. A queue that is always polled supplies a 0 where there was none, and
 * has no data from before the stack existed, so a new stack's alarm does not fire.
 */
export function exchanges(name: string, period: Duration): MathExpression {
  const queued = new Metric({
    namespace: 'AWS/SQS',
    metricName: 'ApproximateNumberOfMessagesVisible',
    dimensionsMap: { QueueName: queues.shared(name, 'facts') },
    statistic: Stats.MAXIMUM,
  });
  const usingMetrics = { ...named(name, 'exchanges'), queued };
  return new MathExpression({ expression: 'exchanges + 0 * queued', usingMetrics, period });
}

/** Invocations that crashed, ran out of time or memory, or that Lambda refused to start. */
export function functionFailures(fn: IFunction): MathExpression {
  return total({ errors: fn.metricErrors(), throttles: fn.metricThrottles() });
}

/** Publications that a rule could not read, or could not put on a queue. */
export function ruleFailures(ruleName: string): MathExpression {
  const metric = (metricName: string, dimensions = {}): Metric =>
    new Metric({
      namespace: IOT_NAMESPACE,
      metricName,
      dimensionsMap: { RuleName: ruleName, ...dimensions },
      statistic: Stats.SUM,
    });
  return total({
    parse: metric('ParseError'),
    action: metric('Failure', { ActionType: 'SQS' }),
    errorAction: metric('ErrorActionFailure', { ActionType: 'SQS' }),
  });
}

/**
 * One of IoT Core's metrics, summed over every rule or protocol in the account and region. It is a
 * Metrics Insights query, of which an alarm may have only one.
 */
export function iotTotal(metricName: string): MathExpression {
  const expression = `SELECT SUM("${metricName}") FROM "${IOT_NAMESPACE}"`;
  return new MathExpression({ label: metricName, expression, period: PERIOD });
}

function total(usingMetrics: Record<string, IMetric>): MathExpression {
  const expression = Object.keys(usingMetrics).join(' + ');
  return new MathExpression({ label: 'Failures', expression, usingMetrics, period: PERIOD });
}

/**
 * The larger of two percentages: of readings that are rejected or invalid, and of the average
 * device's values that are refused or withheld.
 */
export function refusedPercent(name: string): MathExpression {
  const all = '(accepted + rejected + invalid)';
  const byReading = `100 * (rejected + invalid) / ${all}`;
  return new MathExpression({
    label: 'Refused (%)',
    expression: `IF(${all} >= ${FEWEST_READINGS}, MAX([${byReading}, ${BY_DEVICE}]), 0)`,
    usingMetrics: named(name, 'accepted', 'rejected', 'invalid', 'devices', 'devicesRefused'),
    period: PERIOD,
  });
}

/** The percentage of the average device's values that are refused or withheld, over a period in which slow devices are heard too. */
export function devicesRefusedPercent(name: string): MathExpression {
  return new MathExpression({
    label: 'Devices refused (%)',
    expression: `IF(devicesRefused > ${FEWEST_DEVICES_REFUSED}, ${BY_DEVICE}, 0)`,
    usingMetrics: named(name, 'devices', 'devicesRefused'),
    period: Duration.millis(DEVICE_PERIOD),
  });
}

/** Some of Weir's metrics, under the names that an expression uses. */
function named(name: string, ...keys: (keyof typeof METRICS)[]): Record<string, IMetric> {
  return Object.fromEntries(keys.map((key) => [key, weirMetric(name, METRICS[key])]));
}
