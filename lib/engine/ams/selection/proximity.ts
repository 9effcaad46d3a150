import { cell, variance } from '../../../maths/moments.js';
import { zeros } from '../../../maths/vectors.js';
import type { Point } from '../model/point.js';
import type { Population } from '../model/population.js';
import { Mixture } from '../scoring/mixture.js';

/**
 * Measures how close a point is to some partitions. For the cluster at `candidates[i]` it writes
 * the logarithm of a relative chance to `logChances[i]`, and a distance to `distances[i]`.
 */
export type Proximity = (
  point: Point,
  candidates: readonly number[],
  logChances: Float64Array,
  distances: Float64Array,
) => void;

/**
 * Closeness by each partition's mean. The chance uses one variance for all partitions, or the
 * widest would win every reading. The distance stands in for the paper's Eq. 3 without stored
 * vectors: it is the largest root mean square difference on any axis.
 */
export function centroidProximity(population: Population): Proximity {
  const { clusters, distanceWeights, pooled } = population;
  const size = distanceWeights.length;
  /** Partition by partition, the mean and then the variance of each axis. */
  const shapes = zeros(2 * size * clusters.length);
  const labelChances = zeros(clusters.length);
  let within = 0;
  for (let j = 0; j < size; j++) {
    within += (pooled[cell(j, j)] * distanceWeights[j]) / size;
    for (let k = 0; k < clusters.length; k++) {
      shapes[2 * (k * size + j)] = clusters[k].moments.mean[j];
      shapes[2 * (k * size + j) + 1] = variance(clusters[k].moments, j);
    }
  }
  const temperature = 2 * Math.max(within, 1e-3);

  return ({ z, labels }, candidates, logChances, distances) => {
    if (labels.length > 0) population.addLabelChances(labels, labelChances.fill(0));
    for (let i = 0; i < candidates.length; i++) {
      let squares = 0;
      let widest = 0;
      for (let j = 0, at = 2 * candidates[i] * size; j < size; j++, at += 2) {
        const square = (z[j] - shapes[at]) * (z[j] - shapes[at]);
        if (Number.isNaN(square)) continue;
        squares += square * distanceWeights[j];
        const reach = (square + shapes[at + 1]) * distanceWeights[j];
        if (reach > widest) widest = reach;
      }
      logChances[i] = labelChances[candidates[i]] - squares / temperature;
      distances[i] = Math.sqrt(widest);
    }
  };
}

/** As published: each partition's own density, and Eq. 3, the mean Chebyshev distance, over a uniform sample. */
export function paperProximity(population: Population, mixture: Mixture): Proximity {
  function chebyshev(a: Float64Array, b: Float64Array): number {
    let widest = 0;
    for (let j = 0; j < a.length; j++) {
      const square = (a[j] - b[j]) ** 2 * population.distanceWeights[j];
      if (square > widest) widest = square;
    }
    return Math.sqrt(widest);
  }

  return (point, candidates, logChances, distances) => {
    const logDensities = mixture.logDensities(point);
    for (const [i, k] of candidates.entries()) {
      const { sample, moments } = population.clusters[k];
      let total = sample.length > 0 ? 0 : chebyshev(point.z, moments.mean);
      for (const row of sample) total += chebyshev(point.z, row.z) / sample.length;
      logChances[i] = logDensities[k];
      distances[i] = total;
    }
  };
}
