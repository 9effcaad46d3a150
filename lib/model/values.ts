import type { Variable } from '../config/variables.js';

/** Numeric, counter and angle: a finite number. Ordinal and nominal: text. Binary: a boolean. Missing: null. */
export type Value = number | string | boolean | null;

/** Whether a value is absent, or is one of the variable's codes for "not measured". */
export function isMissing({ missing }: Variable, value: Value | undefined): value is null {
  if (value === null || value === undefined || Number.isNaN(value)) return true;
  return missing.length > 0 && typeof value !== 'boolean' && missing.includes(value);
}

/** A numeric value, or an ordinal one's rank; NaN for anything else. */
export function numberOf(variable: Variable, value: Value): number {
  if (isMissing(variable, value)) return NaN;
  if (variable.type !== 'ordinal') return typeof value === 'number' ? value : NaN;
  const rank = variable.levels.indexOf(value as string);
  return rank < 0 ? NaN : rank;
}
