/**
 * Count, mean and sum of squared deviations. Unlike raw sums of squares, this form keeps the
 * variance of values near 1e8 accurate.
 */
export interface Moments {
  n: number;
  mean: number;
  m2: number;
}

export function noMoments(): Moments {
  return { n: 0, mean: 0, m2: 0 };
}

/** Welford's update. */
export function addValue(moments: Moments, value: number): void {
  const step = value - moments.mean;
  moments.mean += step / ++moments.n;
  moments.m2 += step * (value - moments.mean);
}

/** Chan's pairwise update. */
export function addMoments(moments: Moments, other: Moments): void {
  if (other.n === 0) return;
  const share = other.n / (moments.n + other.n);
  const step = other.mean - moments.mean;
  moments.m2 += other.m2 + moments.n * share * step * step;
  moments.mean += step * share;
  moments.n += other.n;
}

/** The sample standard deviation: Eq. 6 of the Accuracy Maintenance Scheme. */
export function standardDeviation({ n, m2 }: Moments): number {
  return n > 1 ? Math.sqrt(m2 / (n - 1)) : 0;
}
