import { compareContent, isDated } from './event.js';
import type { Candidate } from './fusion.js';
import { describe, Description, WEIGHTS, type Described, type Traits } from './traits.js';

/** Points added to the score of a live fact. Each tier outweighs those below it and the traits. */
const PRIORITY = { pinned: 10_000, changedState: 200, changedNumber: 100, swing: 50, measured: 8 };

/** Points that a fact loses for each similar fact that has already been chosen. */
const REPETITION = { property: 2, text: 4, otherPublisher: 300 };

/** Picks `k` facts greedily, best first: each is worth its score, less what it would repeat. */
export function rankByDiversity(
  entity: string,
  candidates: readonly Candidate[],
  k: number,
  pinned: ReadonlySet<string>,
): Candidate[] {
  const description = new Description(entity, candidates.map(describe));
  const { facts } = description;
  const scores = facts.map((fact) => priority(fact, pinned) + weigh(description.traits(fact)));

  const chosen: Candidate[] = [];
  while (chosen.length < Math.min(k, facts.length)) {
    const best = indexOfBest(facts, scores);
    chosen.push(facts[best].candidate);
    scores[best] = -Infinity;
    for (let i = 0; i < facts.length; i++) scores[i] -= repetition(facts[i], facts[best]);
  }
  return chosen;
}

export function repetition(fact: Described, chosen: Described): number {
  const sameText = fact.text !== null && fact.text === chosen.text && !fact.candidate.single;
  const cost = sameText ? REPETITION.text : 0;
  if (fact.candidate.group !== chosen.candidate.group) return cost;
  // Another publisher's value of the same property ranks below every property not yet chosen.
  return cost + (fact.candidate.single ? REPETITION.otherPublisher : REPETITION.property);
}

export function weigh(traits: Traits, weights = WEIGHTS): number {
  let sum = 0;
  for (const name in traits) sum += traits[name as keyof Traits] * weights[name as keyof Traits];
  return sum;
}

function priority({ candidate, property }: Described, pinned: ReadonlySet<string>): number {
  const { event, group, single, changed, swing } = candidate;
  let total = pinned.has(group) ? PRIORITY.pinned : 0;
  // Undated RDF facts are not live measurements, so they get no points for numbers or changes.
  if (!single || (property.site !== undefined && !isDated(event))) return total;

  const isNumber = typeof event.fact.value === 'number';
  if (isNumber) total += PRIORITY.measured + PRIORITY.swing * swing;
  if (changed) total += isNumber ? PRIORITY.changedNumber : PRIORITY.changedState;
  return total;
}

function indexOfBest(facts: readonly Described[], scores: readonly number[]): number {
  let best = 0;
  for (let i = 1; i < scores.length; i++) {
    if (scores[i] < scores[best] || scores[i] === -Infinity) continue;
    const wins =
      scores[i] > scores[best] ||
      compareContent(facts[i].candidate.event.fact, facts[best].candidate.event.fact) < 0;
    if (wins) best = i;
  }
  return best;
}
