import type { Variable } from '../../../config/variables.js';
import type { Finding } from '../../../model/finding.js';
import type { Value } from '../../../model/reading.js';
import { holdsNumbers } from '../../../config/kinds.js';
import { quantity } from '../../../model/wording.js';
import type { Check, SentValue } from '../check.js';
import { findingOf } from '../finding.js';

/** QARTOD's gross range test: a number is outside `min` and `max`, or a level is not one of the variable's. */
export const range: Check<SentValue> = {
  appliesTo: (variable) =>
    holdsNumbers(variable)
      ? (variable.min ?? variable.max) !== undefined
      : variable.type === 'ordinal',

  inspect: ({ variable, value }) => outOfRange(variable, value),
};

/** With or without limits, a variable that holds numbers allows only finite ones. */
export function outOfRange(variable: Variable, value: Value): Finding | null {
  if (value === null || isAllowed(variable, value)) return null;
  const words = `where ${allowedInstead(variable, value)} is allowed`;
  return findingOf(variable, value, 'bad', 'range', words, limitsOf(variable));
}

export function isAllowed(variable: Variable, value: Value): boolean {
  if (variable.type === 'ordinal') return variable.levels.includes(value as string);
  if (!holdsNumbers(variable)) return true;
  const { min = -Number.MAX_VALUE, max = Number.MAX_VALUE } = variable;
  return typeof value === 'number' && value >= min && value <= max;
}

/** In words, what would have been allowed. */
function allowedInstead(variable: Variable, value: Value): string {
  if (variable.type === 'ordinal') return `one of ${variable.levels.join(', ')}`;
  if (!holdsNumbers(variable) || !Number.isFinite(value)) return 'only a finite number';
  const { min, max } = variable;
  if (max === undefined) return `at least ${quantity(variable, min ?? null)}`;
  return `${min === undefined ? 'at most' : `${min} to`} ${quantity(variable, max)}`;
}

function limitsOf(variable: Variable): Finding['expected'] {
  if (!holdsNumbers(variable)) return null;
  const { min, max } = variable;
  return min === undefined || max === undefined ? null : [min, max];
}
