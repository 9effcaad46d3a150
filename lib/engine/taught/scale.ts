import { finite, median, quantile, significant, sorted } from '../../maths/numbers.js';

/** A sensor's usual value, how far its values spread, and its usual step. */
export type Scale = readonly [centre: number, spread: number, step: number];

/** About this many values are enough to find one. */
const SAMPLE = 20_000;

/** @param series Values in time order, with NaN for those that are bad. Each is one sensor's. */
export function scaleOf(series: readonly (readonly number[])[]): Scale | undefined {
  const stride = Math.ceil(series.reduce((all, { length }) => all + length, 0) / SAMPLE);
  const [values, steps]: number[][] = [[], []];
  for (const sensor of series) {
    for (let i = 0; i < sensor.length; i += stride) {
      values.push(sensor[i]);
      if (sensor[i] !== sensor[i - 1]) steps.push(Math.abs(sensor[i] - sensor[i - 1]));
    }
  }
  const levels = sorted(values);
  if (levels.length === 0) return undefined;
  const step = finite(median(steps) ?? 1);
  const spread = quantile(levels, 0.95) / 2 - quantile(levels, 0.05) / 2;
  return [
    quantile(levels, 0.5),
    significant(spread > step ? spread : step, 4),
    significant(step, 4),
  ];
}
