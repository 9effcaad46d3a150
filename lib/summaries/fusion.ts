import { groupBy } from '../collections.js';
import { hash53 } from '../hash.js';
import { byAge, merge, sameValue, type FusedFact } from './fused-fact.js';
import { append } from './maps.js';
import type { LastValue } from './messages.js';
import type { Vocabulary } from './vocabulary.js';

/** How many last values are kept for one subscription and entity. */
const LAST_VALUES_KEPT = 256;

/** A fused fact that may go into a summary. */
export interface Candidate extends FusedFact {
  /** The property's key, with `^` before it if the fact is incoming. */
  readonly group: string;
  /** The entity is the fact's object, and not its subject. */
  readonly incoming: boolean;
  /** The property has one value at a time. */
  readonly single: boolean;
  /** How far a number has moved, in this window and since the last, from 0 to 1. */
  readonly swing: number;
}

/**
 * Keeps each publisher's newest value of each single-valued property, and drops a value that
 * arrived after a newer one was summarised.
 *
 * @param latest The last values from earlier windows. This function updates it.
 */
export function currentFacts(
  entity: string,
  facts: Iterable<FusedFact>,
  vocabulary: Vocabulary,
  latest = new Map<number, LastValue>(),
): Candidate[] {
  const candidates: Candidate[] = [];
  const sources = new Map<string, FusedFact[]>();
  const add = (fused: FusedFact, single: boolean, changed: boolean, swing: number): void => {
    const { event, count, range } = fused;
    const incoming = event.fact.subject !== entity;
    const key = vocabulary.key(event.fact.property);
    const group = incoming ? `^${key}` : key;
    candidates.push({ event, count, range, changed, group, incoming, single, swing });
  };

  for (const fused of facts) {
    const { fact } = fused.event;
    if (vocabulary.isSingleValued(fact)) {
      const source = `${fact.subject}\0${vocabulary.key(fact.property)}\0${fact.publisher}`;
      append(sources, source, fused);
    } else {
      add(fused, false, false, 0);
    }
  }
  for (const [source, spellings] of sources) {
    const fused = spellings.sort(byAge).reduce(merge);
    const { at, order, fact } = fused.event;
    const key = hash53(source);
    const fingerprint = typeof fact.value === 'number' ? fact.value : hash53(String(fact.value));
    const [lastAt, lastOrder, lastFingerprint] = latest.get(key) ?? [at, order, fingerprint];
    const isLate = (lastAt - at || lastOrder - order) > 0;
    if (isLate) continue;

    const changed = fused.changed || lastFingerprint !== fingerprint;
    add(fused, true, changed, swingOf(fused, lastFingerprint));
    latest.set(key, [at, order, fingerprint]);
  }
  forgetOldest(latest);
  return candidates;
}

/** Makes one fact of those that say the same, whoever published them and in whatever unit. */
export function distinctFacts(candidates: readonly Candidate[]): Candidate[] {
  const groups = groupBy(candidates, ({ group }) => group);
  const distinct: Candidate[] = [];
  for (const group of groups.values()) {
    if (group.length === 1) distinct.push(group[0]);
    else for (const candidate of mergeEqual(group)) distinct.push(candidate);
  }
  return distinct;
}

function mergeEqual(group: Candidate[]): Candidate[] {
  const byUnit = new Map<string | undefined, Map<unknown, number>>();
  const kept: Candidate[] = [];
  for (const candidate of group.sort(byAge)) {
    const { subject, value, unit } = candidate.event.fact;
    const otherEnd = candidate.incoming ? subject : value;
    const indexes = byUnit.get(unit) ?? new Map<unknown, number>();
    byUnit.set(unit, indexes);

    let index = indexes.get(otherEnd) ?? -1;
    if (index < 0 && unit !== undefined && byUnit.size > 1) {
      index = kept.findIndex((other) => sameValue(other, candidate));
    }
    if (index < 0) {
      indexes.set(otherEnd, kept.push(candidate) - 1);
    } else {
      const twin = kept[index];
      const swing = Math.max(twin.swing, candidate.swing);
      kept[index] = { ...twin, ...merge(twin, candidate), swing };
    }
  }
  return kept;
}

function swingOf({ range, event }: FusedFact, previous: number): number {
  if (!range || typeof event.fact.value !== 'number') return 0;
  const low = Math.min(range[0], previous);
  const high = Math.max(range[1], previous);
  // Halved, since the difference of two finite numbers can overflow.
  return (high / 2 - low / 2) / (Math.abs(high / 2) + Math.abs(low / 2)) || 0;
}

function forgetOldest(latest: Map<number, LastValue>): void {
  if (latest.size <= LAST_VALUES_KEPT) return;
  const newest = [...latest].sort(([a, [aAt]], [b, [bAt]]) => bAt - aAt || a - b);
  for (const [key] of newest.slice(LAST_VALUES_KEPT)) latest.delete(key);
}
