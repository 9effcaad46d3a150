import * as z from 'zod';
import { clamp, finite } from '../../maths/numbers.js';
import * as is from '../fields.js';

/**
 * Count, mean and sum of squared deviations. Unlike raw sums of squares, this form keeps the
 * variance of values near 1e8 accurate. Every part is finite, whatever finite values it is given.
 */
export const statsSchema = z.object({
  n: is.number,
  mean: is.computed,
  m2: is.computed,
  /** Where the sum is too large or too small for a number, it is `m2` times the square of this. */
  scale: is.number.optional(),
});
export type RunningStats = z.infer<typeof statsSchema>;

/** Whether a difference can be squared, and added up for ever, within a number's range. */
function isOrdinary(difference: number): boolean {
  const size = Math.abs(difference);
  return size < 1e120 && (size > 1e-120 || size === 0);
}

export function emptyStats(): RunningStats {
  return { n: 0, mean: 0, m2: 0 };
}

/** Welford's update. */
export function addValue(stats: RunningStats, value: number): void {
  const step = value - stats.mean;
  if (stats.scale !== undefined || !isOrdinary(step)) {
    addScaled(stats, { n: 1, mean: value, m2: 0 });
    return;
  }
  stats.mean += step / ++stats.n;
  stats.m2 += step * (value - stats.mean);
}

/** Chan's pairwise update. */
export function addStats(stats: RunningStats, other: RunningStats): void {
  if (other.n === 0) return;
  const share = other.n / (stats.n + other.n);
  const step = other.mean - stats.mean;
  const m2 = stats.m2 + (other.m2 + stats.n * share * step * step);
  if ((stats.scale ?? other.scale) !== undefined || !isOrdinary(step) || m2 === Infinity) {
    addScaled(stats, other);
    return;
  }
  stats.m2 = m2;
  stats.mean += step * share;
  stats.n += other.n;
}

/** The same update on root mean squares, which are never larger than the largest value. */
function addScaled(stats: RunningStats, other: RunningStats): void {
  const n = stats.n + other.n;
  const [kept, share] = [stats.n / n, other.n / n];
  const weight = Math.sqrt(kept * share);
  const step = other.mean - stats.mean;
  const overflows = !Number.isFinite(step);
  const between = overflows ? weight * other.mean - weight * stats.mean : weight * step;
  const mean = overflows ? kept * stats.mean + share * other.mean : stats.mean + share * step;
  const spread = Math.hypot(rootMeanSquare(stats, n), rootMeanSquare(other, n), between);
  const [low, high] = [Math.min(stats.mean, other.mean), Math.max(stats.mean, other.mean)];
  delete stats.scale;
  Object.assign(stats, statsOf(n, clamp(mean, low, high), spread));
}

/** The root of the sum of squared deviations over `count`. */
function rootMeanSquare({ m2, scale = 1 }: RunningStats, count: number): number {
  return finite(Math.sqrt(m2 / count) * scale);
}

function statsOf(n: number, mean: number, spread: number): RunningStats {
  return isOrdinary(spread)
    ? { n, mean, m2: n * spread * spread }
    : { n, mean, m2: n, scale: finite(spread) };
}

/** The statistics of the same values, were they `factor` times as far from another mean. */
export function relocated(stats: RunningStats, mean: number, factor: number): RunningStats {
  return statsOf(stats.n, mean, rootMeanSquare(stats, stats.n) * factor);
}

/** The sample standard deviation: Eq. 6 of the Accuracy Maintenance Scheme. */
export function standardDeviation(stats: RunningStats): number {
  return stats.n > 1 ? rootMeanSquare(stats, stats.n - 1) : 0;
}
