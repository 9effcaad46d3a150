import type { Config } from '../config/config.js';
import type { Finding } from './finding.js';
import type { Value, Verdict } from './reading.js';

/** What is kept of a finding beside its reading. */
export interface Mark extends Pick<Finding, 'variable' | 'quality' | 'reason'> {
  /** The reading is stored without this value, which is in the quarantine. */
  readonly withheld: boolean;
}

export const NO_MARKS: readonly Mark[] = [];

type Enforcement = Pick<Config['gate'], 'observeOnly'>;

/** An accepted reading's bad values are withheld. Observe-only mode stores all that can be read. */
export function markOf(
  { variable, quality, reason }: Finding,
  { verdict }: Verdict,
  { observeOnly }: Enforcement,
): Mark {
  const withheld =
    verdict === 'accepted' && quality === 'bad' && (!observeOnly || reason === 'unreadable');
  return { variable, quality, reason, withheld };
}

export function marksOf(verdict: Verdict, gate: Enforcement): readonly Mark[] {
  const { findings } = verdict;
  return findings?.length ? findings.map((finding) => markOf(finding, verdict, gate)) : NO_MARKS;
}

/** Without the explanation that a row's finding has beside it. */
export function plainMark({ variable, quality, reason, withheld }: Mark): Mark {
  return { variable, quality, reason, withheld };
}

/** In words, what became of a marked value. */
export function fateOf({ quality, withheld }: Mark): string {
  return withheld ? 'withheld' : `stored as ${quality}`;
}

export function countWithheld(marks: readonly Mark[] = NO_MARKS): number {
  return marks.reduce((sum, { withheld }) => sum + Number(withheld), 0);
}

/** What observe-only mode stored of a reading and enforcing would not: the whole as one, or each bad value. */
export function countFlagged({
  verdict,
  reason,
  marks = NO_MARKS,
}: Pick<Verdict, 'verdict' | 'reason'> & { readonly marks?: readonly Mark[] }): number {
  if (verdict !== 'accepted') return 0;
  return reason === null ? marks.filter((m) => m.quality === 'bad' && !m.withheld).length : 1;
}

/** A reading's values as they are stored: null in place of each withheld one. */
export function storedValues(
  variables: readonly { readonly name: string }[],
  values: readonly Value[],
  marks: readonly Mark[] = NO_MARKS,
): readonly Value[] {
  if (countWithheld(marks) === 0) return values;
  const withheld = new Set(marks.filter((mark) => mark.withheld).map((mark) => mark.variable));
  return values.map((value, i) => (withheld.has(variables[i].name) ? null : value));
}
