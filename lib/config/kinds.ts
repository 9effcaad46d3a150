/** The kinds that settings choose among. They are apart from the schemas, so that a browser can load them without zod. */
import type { NumberVariable, Variable } from './variables.js';

/** Whether a variable's values are numbers. */
export function holdsNumbers(variable: Variable): variable is NumberVariable {
  return variable.type === 'numeric' || variable.type === 'counter' || variable.type === 'angle';
}

export const INCIDENT_KINDS = [
  'silent',
  'missing',
  'stuck',
  'shifted',
  'noisy',
  'drifting',
  'range',
  'unreadable',
  'clock',
  'alarm',
  'taught',
] as const;

/** From the gravest. */
export const SEVERITIES = ['critical', 'warning', 'info'] as const;
