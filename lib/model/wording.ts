import type { Variable } from '../config/variables.js';
import { clamp, significant } from '../maths/numbers.js';
import type { Value } from './reading.js';
import { unitOf } from './units/recorded.js';
import { holdsNumbers } from '../config/kinds.js';

/** A value as it was sent, with its unit. */
export function quantity(variable: Variable, value: Value): string {
  const unit = unitOf(variable);
  return unit ? `${String(value)} ${unit}` : String(value);
}

/** Rounds to the digits that matter at a given precision. */
export function rounded(value: number, precision: number): number {
  const place = Math.floor(Math.log10(precision));
  const digits = Math.floor(Math.log10(Math.abs(value))) - place + 1;
  return digits >= 1 ? significant(value, Math.min(digits, 15)) : 0;
}

/**
 * A numeric variable's band, within its limits and rounded to the digits that matter. Null for other kinds.
 * @param outside A value that rounding must not bring into the band.
 */
export function band(
  variable: Variable,
  low: number,
  high: number,
  outside?: Value,
): [number, number] | null {
  if (!holdsNumbers(variable)) return null;
  const { min = -Number.MAX_VALUE, max = Number.MAX_VALUE } = variable;
  const [from, to] = [clamp(low, min, max), clamp(high, min, max)];
  const end = (value: number): number => {
    const room = typeof outside === 'number' ? Math.abs(outside - value) || Infinity : Infinity;
    return clamp(rounded(value, Math.min(to / 10 - from / 10, room)), min, max);
  };
  return [end(from), end(to)];
}

/** In words, an interval of a numeric variable's values, or of an ordinal one's ranks. */
export function interval(variable: Variable, low: number, high: number, outside?: Value): string {
  if (variable.type === 'ordinal') {
    const level = (rank: number): string =>
      variable.levels[clamp(rank, 0, variable.levels.length - 1)];
    const middle = Math.round((low + high) / 2);
    const from = level(Math.min(Math.ceil(low), middle));
    const to = level(Math.max(Math.floor(high), middle));
    return from === to ? from : `${from} to ${to}`;
  }
  const [from, to] = band(variable, low, high, outside) ?? [low, high];
  return `${from} to ${quantity(variable, to)}`;
}

/** "a", "a or b", "a, b or c". */
export function alternatives(items: readonly string[]): string {
  return items.length > 1 ? `${items.slice(0, -1).join(', ')} or ${items.at(-1)}` : items[0];
}

/** A whole number with its thousands marked, such as 12,345. */
export function count(value: number): string {
  // `toLocaleString` would load the locales' data, which slows every command's start.
  return String(Number(value.toFixed(3))).replace(/(?<!\.\d*)\B(?=(\d{3})+\b)/g, ',');
}

/** A count with its noun, such as "1 row" or "12,345 rows". */
export function counted(value: number, noun: string): string {
  return `${count(value)} ${noun}${value === 1 ? '' : 's'}`;
}

/** A variable's name with its unit, unless the name ends in it already, as `temp1 [degC]` does. */
export function nameWithUnit({
  name,
  unit,
}: {
  readonly name: string;
  readonly unit?: string;
}): string {
  const ending = /[[(]\s*([^[\]()]*?)\s*[\])]\s*$/.exec(name)?.[1];
  return !unit || ending === unit ? name : `${name} (${unit})`;
}
