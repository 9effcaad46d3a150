import { Logger } from '@aws-lambda-powertools/logger';
import { Metrics, MetricUnit } from '@aws-lambda-powertools/metrics';
import middy from '@middy/core';
import type { Context } from 'aws-lambda';
import { METRIC_NAMESPACE, METRICS } from '../../lib/aws/metrics.js';
import type { Invocation } from '../../lib/run/batch.js';

/** Enough for the calls under way to end, and for the answer to reach Lambda. */
const DEADLINE_MARGIN_MS = 8000;

/**
 * By default middy answers just before the deadline. Lambda would then count no error, and would
 * freeze the calls under way, to be retried in some later invocation: a delta written twice.
 */
const LAMBDA_TIMES_OUT = { timeoutEarlyInMillis: 0 };

/** An outage fails every message in the same way; a few lines say all there is to say. */
const WARNINGS_PER_INVOCATION = 5;

export type Handler<Event> = (event: Event, context: Context) => Promise<unknown>;

/** Makes `work` a handler of the Weir called `serviceName`, with structured logs and embedded metrics. */
export function observed<Event>(
  serviceName: string,
  work: (event: Event, invocation: Invocation) => Promise<unknown>,
): Handler<Event> {
  const logger = new Logger({ serviceName });
  const metrics = new Metrics({ namespace: METRIC_NAMESPACE, serviceName });
  const publish = (): void => {
    if (metrics.hasStoredMetrics()) metrics.publishStoredMetrics();
  };

  return middy<Event>(LAMBDA_TIMES_OUT)
    .before(({ context }) => logger.addContext(context))
    .after(publish)
    .onError(({ error }) => {
      logger.error('The invocation failed', { error });
      publish();
    })
    .handler((event, context) => {
      let warnings = 0;
      return work(event, {
        hasTime: () => context.getRemainingTimeInMillis() > DEADLINE_MARGIN_MS,
        count(metric, value) {
          const unit = metric === METRICS.snapshotAge ? MetricUnit.Seconds : MetricUnit.Count;
          metrics.addMetric(metric, unit, value);
        },
        warn(message, error) {
          if (warnings++ < WARNINGS_PER_INVOCATION) logger.warn(message, { error });
        },
      });
    });
}
