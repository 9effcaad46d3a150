import type { Finding } from '../domain/finding.js';
import type { Refused } from '../domain/reading.js';

/** An outlier's detail names this many variables at most. */
const MOST_NAMED = 3;

type Objection = Pick<Refused, 'reason' | 'detail'>;

const EMPTY: Objection = { reason: 'empty', detail: 'every variable is missing' };

/** Why a reading is to be rejected, or null if it is not. */
export function objectionTo(findings: readonly Finding[], isEmpty: boolean): Objection | null {
  if (findings.length === 0) return isEmpty ? EMPTY : null;
  if (findings[0].quality === 'bad') return findings[0];
  const named = findings.slice(0, MOST_NAMED).map(({ detail }) => detail);
  if (findings.length > MOST_NAMED) named.push(`and ${findings.length - MOST_NAMED} more`);
  return { reason: 'outlier', detail: named.join('; ') };
}
