import type { GateSetup } from '../ams/setup.js';
import type { Variable } from '../config/variables.js';
import type { Finding } from '../domain/finding.js';
import type { Refused, Value } from '../domain/reading.js';
import { isMissing } from '../domain/values.js';

/** A detail names this many variables at most. */
const MOST_NAMED = 3;

type Objection = Pick<Refused, 'reason' | 'detail'>;

const EMPTY: Objection = { reason: 'empty', detail: 'every variable is missing' };

/** Why a reading is to be rejected whole, or null if it is not. */
export function objectionTo(
  { variables, gate }: GateSetup,
  values: readonly Value[],
  findings: readonly Finding[],
): Objection | null {
  const isAbsent = (variable: Variable, i: number): boolean => isMissing(variable, values[i]);
  if (findings.length === 0) return variables.every(isAbsent) ? EMPTY : null;
  const bad = findings.filter(({ quality }) => quality === 'bad');
  if (gate.enforce === 'reading') return bad[0] ?? together(findings);

  const badIn = ({ name }: Variable): Finding | undefined => bad.find((f) => f.variable === name);
  const required = variables.find((variable) => variable.required && badIn(variable));
  if (required) return badIn(required) ?? null;
  const nothingLeft = variables.every((variable, i) => isAbsent(variable, i) || badIn(variable));
  return nothingLeft ? together(bad) : null;
}

function together(findings: readonly Finding[]): Objection {
  const named = findings.slice(0, MOST_NAMED).map(({ detail }) => detail);
  if (findings.length > MOST_NAMED) named.push(`and ${findings.length - MOST_NAMED} more`);
  return { reason: findings[0].reason, detail: named.join('; ') };
}
