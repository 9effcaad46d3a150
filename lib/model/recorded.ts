/** A verdict as a row keeps it. */
import type { GateSettings } from '../config/gate.js';
import { markOf } from './mark.js';
import type { Accepted, Refused, Verdict } from './reading.js';
import type { RowFinding } from './row.js';

/** A recorded score is a whole number of thousandths, which packs into a few bytes. */
const SCORE_STEPS = 1000;

export type RecordedVerdict = (Omit<Accepted, 'findings'> | Omit<Refused, 'findings'>) & {
  /** One for each finding. Absent where there is none. */
  readonly marks?: readonly RowFinding[];
};

export function asRecorded(
  given: Verdict,
  gate: Pick<GateSettings, 'observeOnly'>,
): RecordedVerdict {
  const { verdict, partition, reason, detail, findings = [] } = given;
  const score = given.score === null ? null : Math.round(given.score * SCORE_STEPS) / SCORE_STEPS;
  const recorded = { verdict, partition, score, reason, detail } as RecordedVerdict;
  if (findings.length === 0) return recorded;

  const marks = findings.map((finding): RowFinding => {
    const mark = markOf(finding, given, gate);
    if (verdict === 'accepted' && !mark.withheld) return mark;
    return { ...mark, expected: finding.expected, detail: finding.detail };
  });
  return { ...recorded, marks };
}
