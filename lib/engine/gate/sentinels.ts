/** Keeps junk out of the warm-up. Trimming cannot do that, since one device may send junk for most of it. */
import { groupBy } from '../../collections.js';
import type { Reading } from '../../model/reading.js';
import { median, quantile, sorted } from '../../maths/numbers.js';
import { SENTINELS } from '../parameters/warm-up.js';

/** Quartiles say nothing of fewer values than this. */
const LEAST_VALUES = 4;

/** Finds the readings whose value of a variable is junk. `values` has each one's, or NaN. */
export function findJunk(readings: readonly Reading[], values: readonly number[]): boolean[] {
  const erratic = erraticDevices(readings, values);
  const sound = values.map((value, i) => (erratic.has(readings[i].device) ? NaN : value));
  const isSentinel = sentinelTest(sound);
  return values.map((value, i) => erratic.has(readings[i].device) || isSentinel(value));
}

/** A sentinel is an error code such as -999. Quartiles are of the distinct values, so that a frequent one cannot move them. */
function sentinelTest(values: readonly number[]): (value: number) => boolean {
  const counts = new Map<number, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  const distinct = sorted([...counts.keys()]);
  if (distinct.length < LEAST_VALUES) return () => false;
  const [low, high] = [quantile(distinct, 0.25), quantile(distinct, 0.75)];
  const magnitude = Math.max(Math.abs(low), Math.abs(high));

  return (value) => {
    // Zero is where many variables rest, however far that is from their other values.
    if (value === 0) return false;
    const ranges = Math.max(low - value, value - high) / (high - low);
    const looksLikeOne =
      (counts.get(value) ?? 0) > 2 && Math.abs(value) > SENTINELS.magnitudes * magnitude;
    return ranges > (looksLikeOne ? SENTINELS.repeatedRanges : SENTINELS.ranges);
  };
}

/** The devices whose usual step is far larger than the whole range of a usual device. */
function erraticDevices(
  readings: readonly Reading[],
  values: readonly number[],
): Set<string | null> {
  const present = [...values.keys()].filter((i) => !Number.isNaN(values[i]));
  const devices = [...groupBy(present, (i) => readings[i].device)]
    .filter(([device, indices]) => device !== null && indices.length >= LEAST_VALUES)
    .map(([device, indices]) => {
      const series = indices.map((i) => values[i]);
      const ascending = sorted(series);
      const steps = series.slice(1).map((value, i) => Math.abs(value - series[i]));
      const range = quantile(ascending, 0.9) - quantile(ascending, 0.1);
      return { device, range, step: median(steps), level: Math.abs(median(series)) };
    });
  if (devices.length < 3) return new Set();
  const usualRange = median(devices.map(({ range }) => range));
  // A larger machine takes larger steps too, but they are small beside its level.
  const erratic = devices.filter(
    ({ step, level }) =>
      usualRange > 0 && step > SENTINELS.erraticRanges * usualRange && step > 0.1 * level,
  );
  return new Set(erratic.map(({ device }) => device));
}
