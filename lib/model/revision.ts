/** What a check learns about earlier values from those that follow them. */
import type { Value, Verdict } from './reading.js';
import type { Draft, Hindsight } from './annotation.js';

/**
 * Changes the findings on a stretch of one sensor's values. It is the gate's own word, so it comes
 * before any person's edit.
 */
export interface Revision extends Omit<Hindsight, 'kind'> {
  readonly device: string;
  /** The first and the last reading time that it covers. */
  readonly first: number;
  readonly last: number;
}

/** Whether a revision is about a value that was read at `time`, and has a finding for this reason or none. */
export function revises(
  { first, last, replaces }: Revision,
  time: number,
  reason: string | undefined,
): boolean {
  return time >= first && time <= last && replaces.includes(reason ?? null);
}

export function revisedVerdict(
  variables: readonly { readonly name: string }[],
  { values, time }: { readonly values: readonly Value[]; readonly time: number },
  verdict: Verdict,
  revision: Revision,
): Verdict {
  const { variable, finding } = revision;
  const held = verdict.findings?.find((other) => other.variable === variable);
  if (verdict.reason !== null || !revises(revision, time, held?.reason)) return verdict;
  const value = values[variables.findIndex(({ name }) => name === variable)];
  const others = verdict.findings?.filter((other) => other !== held) ?? [];
  return value === null
    ? verdict
    : { ...verdict, findings: finding ? [...others, { ...finding, variable, value }] : others };
}

/** The annotation for those of its values that were read before a time, if there are any. */
export function hindsightOf(
  { first: from, last, ...revision }: Revision,
  before = Infinity,
): Draft<Hindsight>[] {
  const to = Math.min(last + 1, before);
  return from < to ? [{ kind: 'hindsight', ...revision, from, to, author: '', note: '' }] : [];
}
