/**
 * Count, mean and sum of squared deviations. Unlike raw sums of squares, this form keeps the
 * variance of values near 1e8 accurate.
 */
export interface RunningStats {
  n: number;
  mean: number;
  m2: number;
}

export function emptyStats(): RunningStats {
  return { n: 0, mean: 0, m2: 0 };
}

/** Welford's update. */
export function addValue(stats: RunningStats, value: number): void {
  const step = value - stats.mean;
  stats.mean += step / ++stats.n;
  stats.m2 += step * (value - stats.mean);
}

/** Chan's pairwise update. */
export function addStats(stats: RunningStats, other: RunningStats): void {
  if (other.n === 0) return;
  const share = other.n / (stats.n + other.n);
  const step = other.mean - stats.mean;
  stats.m2 += other.m2 + stats.n * share * step * step;
  stats.mean += step * share;
  stats.n += other.n;
}

/** The sample standard deviation: Eq. 6 of the Accuracy Maintenance Scheme. */
export function standardDeviation({ n, m2 }: RunningStats): number {
  return n > 1 ? Math.sqrt(m2 / (n - 1)) : 0;
}
