export const METRIC_NAMESPACE = 'Weir';

/** The only dimension, whose value is the Weir's name. Each further value would be billed monthly. */
export const METRIC_DIMENSION = 'service';

/** Every metric that the functions emit. */
export const METRICS = {
  accepted: 'Accepted',
  rejected: 'Rejected',
  invalid: 'Invalid',
  /** Messages handed back to their queue. Lambda does not count these as errors. */
  retried: 'Retried',
  /** Seconds since the last completed exchange, as a gate saw it. */
  snapshotAge: 'SnapshotAge',
  /** One for each exchange that ran to its end. */
  exchanges: 'Exchanges',
} as const;

export type MetricName = (typeof METRICS)[keyof typeof METRICS];
