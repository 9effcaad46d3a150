import type { Variable } from '../../lib/config/variables.js';
import type { Value } from '../../lib/reading.js';
import type { Frame } from './data.js';

export function count(value: number): string {
  return Math.round(value).toLocaleString('en-US');
}

export function counted(value: number, noun: string): string {
  return `${count(value)} ${noun}${value === 1 ? '' : 's'}`;
}

export function percent(part: number, whole = 1): string {
  const share = (100 * part) / (whole || 1);
  // Only the whole is 100%, however little is missing.
  const shown = share > 99.9 && share < 100 ? 99.9 : share;
  const digits = shown < 1 ? { maximumSignificantDigits: 2 } : { maximumFractionDigits: 1 };
  return `${shown.toLocaleString('en-US', digits)}%`;
}

/** Rounds the decimals to `digits` significant ones, and never the whole part of a usual number. */
export function number(value: number, digits = 6): string {
  const size = Math.abs(value);
  if (size >= 1e12 || (size < 1e-5 && size > 0)) {
    return Number(value.toPrecision(digits)).toExponential();
  }
  const whole = Math.floor(Math.log10(size || 1)) + 1;
  return value.toLocaleString('en-US', { maximumSignificantDigits: Math.max(digits, whole) });
}

/** The mean is given as finely as its spread makes meaningful. */
export function meanAndSpread(mean: number, std: number): [string, string] {
  const gap = Math.floor(Math.log10(Math.abs(mean))) - Math.floor(Math.log10(std));
  const digits = Number.isFinite(gap) ? Math.min(Math.max(gap + 2, 1), 15) : 6;
  return [number(mean, digits), number(std, 2)];
}

export function unitOf(variable: Variable): string | undefined {
  return variable.type === 'numeric' ? variable.unit : undefined;
}

export function labelOf(variable: Variable): string {
  const unit = unitOf(variable);
  return shorten(variable.name) + (unit ? ` (${unit})` : '');
}

export function quantity(value: Value | undefined, unit?: string): string {
  if (value === null || value === undefined) return 'missing';
  const text = typeof value === 'number' ? number(value, 15) : String(value);
  return unit ? `${text} ${unit}` : text;
}

/** Times are in UTC, as in the commands' output, so a file's times read as they were written. */
export function moment(time: number | null, clock: Frame['clock'] = 'time'): string {
  if (time === null) return 'no time';
  if (clock === 'row') return `row ${count(time)}`;
  return new Date(time).toISOString().replace('T', ' ').slice(0, -5);
}

export function duration(seconds: number): [amount: string, unit: string] {
  if (seconds < 120) return [count(seconds), 's'];
  if (seconds < 7200) return [count(seconds / 60), 'min'];
  return seconds < 172_800 ? [count(seconds / 3600), 'h'] : [count(seconds / 86_400), 'days'];
}

/** Cuts from the middle, since the names in a fleet mostly differ at their ends. */
export function shorten(text: string, length = 32): string {
  const characters = [...text];
  if (characters.length <= length) return text;
  const head = Math.floor(length / 2) - 1;
  return `${characters.slice(0, head).join('')}…${characters.slice(head + 1 - length).join('')}`;
}
