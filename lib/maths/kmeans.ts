import { sum, trim } from './numbers.js';
import type { Random } from './random.js';

const RESTARTS = 4;
const ROUNDS = 15;

/**
 * k-means from k-means++ seeds: the best of a few runs. Vectors have no missing values.
 * @param trimmed The share of them, those farthest from any centre, that do not move the centres.
 */
export function kMeans(
  vectors: readonly Float64Array[],
  count: number,
  trimmed: number,
  random: Random,
): Float64Array[] {
  let best = { centres: [] as Float64Array[], cost: Infinity };
  for (let run = 0; run < RESTARTS; run++) {
    let fitted = { centres: seed(vectors, count, random), cost: Infinity };
    for (let round = 0; round < ROUNDS; round++) {
      const before = fitted.cost;
      fitted = improve(vectors, fitted.centres, trimmed);
      if (fitted.cost >= before * 0.999) break;
    }
    if (fitted.cost < best.cost * 0.999) best = fitted;
  }
  return best.centres;
}

/** The first of the nearest centres. Rounding error does not break a tie. */
export function nearest(centres: readonly Float64Array[], vector: Float64Array): number {
  let best = 0;
  let least = Infinity;
  for (let k = 0; k < centres.length; k++) {
    const distance = squaredDistance(centres[k], vector);
    if (distance < least * (1 - 1e-9)) {
      best = k;
      least = distance;
    }
  }
  return best;
}

function squaredDistance(a: Float64Array, b: Float64Array): number {
  let total = 0;
  for (let j = 0; j < a.length; j++) total += (a[j] - b[j]) * (a[j] - b[j]);
  return total;
}

function seed(vectors: readonly Float64Array[], count: number, random: Random): Float64Array[] {
  const centres = [vectors[Math.floor(random() * vectors.length)]];
  let costs = vectors.map(() => Infinity);
  while (centres.length < count) {
    const newest = centres[centres.length - 1];
    costs = costs.map((cost, i) => Math.min(cost, squaredDistance(newest, vectors[i])));
    let left = random() * sum(costs);
    const chosen = costs.findIndex((cost) => (left -= cost) < 0);
    if (chosen < 0) break;
    centres.push(vectors[chosen]);
  }
  return centres;
}

function improve(
  vectors: readonly Float64Array[],
  centres: readonly Float64Array[],
  trimmed: number,
): { centres: Float64Array[]; cost: number } {
  const [homes, costs] = [new Int32Array(vectors.length), new Float64Array(vectors.length)];
  for (let i = 0; i < vectors.length; i++) {
    homes[i] = nearest(centres, vectors[i]);
    costs[i] = squaredDistance(centres[homes[i]], vectors[i]);
  }
  const sizes = new Float64Array(centres.length);
  const moved = centres.map((centre) => centre.slice());
  let cost = 0;
  const all = [...vectors.keys()];
  for (const i of trimmed > 0 ? trim(all, trimmed, (i) => costs[i]) : all) {
    const vector = vectors[i];
    const centre = moved[homes[i]];
    const size = ++sizes[homes[i]];
    for (let j = 0; j < vector.length; j++) centre[j] += (vector[j] - centre[j]) / size;
    cost += costs[i];
  }
  return { centres: moved, cost };
}
