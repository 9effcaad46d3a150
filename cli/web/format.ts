import type { Variable } from '../../lib/config/variables.js';
import { duration } from '../../lib/engine/health/wording.js';
import { fateOf } from '../../lib/model/mark.js';
import type { Value } from '../../lib/model/reading.js';
import { unitOf } from '../../lib/model/units/recorded.js';
import { count, counted, nameWithUnit } from '../../lib/model/wording.js';
import { significant } from '../../lib/maths/numbers.js';
import { iso, SECOND } from '../../lib/time.js';
import type { Frame, PointMark } from './data.js';

export { count, counted, duration };

export function percent(part: number, whole = 1): string {
  const share = (100 * part) / (whole || 1);
  if (share === 0 || share === 100) return `${share}%`;
  // Only the whole is 100%, however little is missing.
  return `${share < 0.1 ? number(share, 1) : Math.min(share, 99.9).toFixed(1)}%`;
}

/** A rate as it was set, with no digit added or lost. */
export function setting(rate: number): string {
  return `${number(100 * rate)}%`;
}

/** Rounds the decimals to `digits` significant ones, and never the whole part of a usual number. */
export function number(value: number, digits = 6): string {
  const size = Math.abs(value);
  if (size >= 1e12 || (size < 1e-5 && size > 0)) {
    return significant(value, digits).toExponential();
  }
  const whole = Math.floor(Math.log10(size || 1)) + 1;
  return value.toLocaleString('en-US', { maximumSignificantDigits: Math.max(digits, whole) });
}

/** Both end at the second digit of the spread. */
export function meanAndSpread(mean: number, std: number): string[] {
  const decimals = Math.max(0, 1 - Math.floor(Math.log10(std)));
  if (decimals > 6 || Math.abs(mean) + std >= 1e12) return [number(mean), number(std, 2)];
  const digits = { minimumFractionDigits: decimals, maximumFractionDigits: decimals };
  return [mean, std].map((value) =>
    value.toLocaleString('en-US', { ...digits, signDisplay: 'negative' }),
  );
}

export function labelOf(variable: Variable): string {
  return nameWithUnit({ name: variable.name, unit: unitOf(variable) });
}

/** A value as it was sent, less the noise of a unit conversion. */
export function quantity(value: Value | undefined, unit?: string): string {
  if (value === null || value === undefined) return 'missing';
  const text = String(typeof value === 'number' ? significant(value, 15) : value);
  return unit ? `${text} ${unit}` : text;
}

export function describeMark(mark: PointMark): string {
  return `${mark.detail ?? `${mark.variable}: ${mark.reason}`} (${fateOf(mark)})`;
}

/** Times are in UTC, as in the commands' output, so a file's times read as they were written. */
export function moment(time: number | null, clock: Frame['clock'] = 'time'): string {
  if (time === null) return 'no time';
  if (clock === 'row') return `row ${count(time)}`;
  return iso(time).replace('T', ' ').slice(0, -5);
}

export function ago(time: number): string {
  const since = Date.now() - time;
  return since < SECOND ? 'just now' : `${duration(since)} ago`;
}
