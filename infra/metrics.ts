/** The metrics that alarms and the dashboard have in common. */
import { Duration } from 'aws-cdk-lib';
import { MathExpression, Metric, Stats, type MetricOptions } from 'aws-cdk-lib/aws-cloudwatch';
import {
  DEVICE_PERIOD,
  METRIC_DIMENSION,
  METRIC_NAMESPACE,
  METRICS,
  type MetricName,
} from '../lib/aws/metrics.js';

export const PERIOD = Duration.millis(DEVICE_PERIOD);

/** With fewer readings in a period, one outlier would look like a wave. */
const FEWEST_READINGS = 20;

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

export function ruleMetric(ruleName: string, metricName: 'Failure' | 'ErrorActionFailure'): Metric {
  return new Metric({
    namespace: 'AWS/IoT',
    metricName,
    dimensionsMap: { RuleName: ruleName, ActionType: 'SQS' },
    statistic: Stats.SUM,
  });
}

/**
 * The larger of two percentages: of readings that are rejected or invalid, and of the average
 * device's values that are refused or withheld. One busy device cannot drown out the second.
 */
export function refusedPercent(name: string): MathExpression {
  const refused = '(FILL(rejected, 0) + FILL(invalid, 0))';
  const all = `(FILL(accepted, 0) + ${refused})`;
  const byReading = `100 * ${refused} / ${all}`;
  const byDevice = '100 * devicesRefused / devices';
  const larger = `MAX([${byReading}, ${byDevice}])`;
  return new MathExpression({
    label: 'Refused (%)',
    expression: `IF(${all} >= ${FEWEST_READINGS}, ${larger}, 0)`,
    usingMetrics: {
      accepted: weirMetric(name, METRICS.accepted),
      rejected: weirMetric(name, METRICS.rejected),
      invalid: weirMetric(name, METRICS.invalid),
      devices: weirMetric(name, METRICS.devices),
      devicesRefused: weirMetric(name, METRICS.devicesRefused),
    },
    period: PERIOD,
  });
}
