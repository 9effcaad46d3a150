/**
 * A standby pump runs too seldom to have a partition, and would be an outlier whenever it did. So
 * the model remembers where devices have gone, stayed and come back from with no sensor at fault.
 * Once that has happened on separate occasions, the place is a known state.
 */
import { RARE_STATES } from '../../parameters/learning.js';
import type { GateSetup } from '../../setup.js';
import { Population } from '../model/population.js';
import type { Excursion, RareState, Snapshot } from '../model/snapshot.js';

/** Whether a point is in a state that has recurred. */
export function isKnownState(population: Population, z: Float64Array): boolean {
  return population.snapshot.rareStates.some(
    (state) => state.visits >= RARE_STATES.visits && covers(population, state, z),
  );
}

export function withExcursions(
  setup: GateSetup,
  snapshot: Snapshot,
  excursions: readonly Excursion[],
): Snapshot {
  if (excursions.length === 0) return snapshot;
  const population = new Population(setup, snapshot);
  let states = snapshot.rareStates;
  for (const excursion of excursions.toSorted((a, b) => a.until - b.until || a.z[0] - b.z[0])) {
    const known = states.find((state) => covers(population, state, excursion.z));
    // The newest comes first, so the one that has not been visited for longest is forgotten.
    const visited = known
      ? revisit(known, excursion)
      : { z: excursion.z, until: excursion.until, visits: 1 };
    states = [visited, ...states.filter((state) => state !== known)];
  }
  return { ...snapshot, rareStates: states.slice(0, RARE_STATES.kept) };
}

/** Devices that were there at the same time count as one occasion, so that one outage of the whole fleet does not become a known state. */
function revisit(state: RareState, { z, since, until }: Excursion): RareState {
  const visits = state.visits + Number(since >= state.until);
  const share = 1 / Math.min(visits + 1, 10);
  return {
    z: state.z.map((value, j) =>
      Number.isNaN(value) ? z[j] : value + (share * (z[j] - value) || 0),
    ),
    visits,
    until: Math.max(until, state.until),
  };
}

function covers({ overall, variances }: Population, state: RareState, z: Float64Array): boolean {
  const { deviations, share } = RARE_STATES;
  // An axis that either lacks is NaN, and so is never out of reach.
  return !state.z.some((centre, j) => {
    const reach = deviations * Math.sqrt(variances[j]) + share * Math.abs(centre - overall.mean[j]);
    return Math.abs(z[j] - centre) > reach;
  });
}
