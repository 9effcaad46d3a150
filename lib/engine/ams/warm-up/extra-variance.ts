/**
 * A warm-up is short, so some variables will range further than they did in it. These functions say
 * how much more variance to allow. Each takes one axis of the warm-up, in time order and standard units.
 */
import { clamp, median, sum } from '../../../maths/numbers.js';

/**
 * Near 1 for a variable that drifted throughout the warm-up, and so has not yet shown its range;
 * near 0 for a steady one. It is the square of the variance between the means of four quarters.
 */
export function driftDuringWarmUp(series: readonly number[]): number {
  const values = centred(series);
  const length = Math.floor(values.length / 4);
  if (length === 0) return 0;
  const means = [0, 1, 2, 3].map((q) => sum(values.slice(q * length, (q + 1) * length)) / length);
  return (sum(means.map((mean) => mean ** 2)) / 4) ** 2;
}

/**
 * The square of the correlation between each value and the next. A variable that moves smoothly
 * can travel far, so its distance from the overall mean says little.
 */
export function smoothness(series: readonly number[]): number {
  const values = centred(series);
  const shared = sum(values.slice(1).map((z, i) => z * values[i]));
  const correlation = shared > 0 ? shared / sum(values.map((z) => z * z)) : 0;
  return correlation ** 2;
}

/**
 * The variance under which the usual value of even the farthest device is unremarkable.
 * @param devices For each, the indices of its values.
 */
export function varianceBetweenDevices(
  series: readonly number[],
  devices: readonly number[][],
): number {
  const medians = devices.map((indices) => median(indices.map((i) => series[i])) || 0);
  return Math.max(0, ...medians.map((median) => median ** 2 - 1));
}

/** Without missing values, with faults clipped, and about their mean. */
function centred(series: readonly number[]): number[] {
  const values = series.filter((z) => !Number.isNaN(z)).map((z) => clamp(z, -3, 3));
  const mean = sum(values) / values.length;
  return values.map((z) => z - mean);
}
