import { leaveOneOut, type Expectation, type Marginal } from '../../../maths/gaussian.js';
import { Marginals } from '../../../maths/marginals.js';
import { cell, type Moments } from '../../../maths/moments.js';
import { indexOfMax, softmax, sum } from '../../../maths/numbers.js';
import { vectorOf, zeros } from '../../../maths/vectors.js';
import { LEVEL } from '../../parameters/scoring.js';
import { ByMissingAxes, presentAxes, type Point } from '../model/point.js';
import type { Population } from '../model/population.js';

/** The mixture over one set of present axes. */
interface Components {
  readonly gaussians: readonly Marginal[];
  /** The log of each partition's weight over its volume. */
  readonly logPeaks: Float64Array;
  /** Added to a distance over the present axes, to make it like one over the usual number. */
  readonly shift: number;
  readonly present: readonly number[];
}

/**
 * The level score, which is the paper's violation detector: how unlikely it is that any partition
 * produced a point. For a `paper` snapshot it is −ln of the paper's Eq. 2, plus a constant.
 */
export class Mixture {
  private readonly components: ByMissingAxes<Components>;
  private readonly partitions: readonly Marginals[];
  /** The overall variance of each axis, widened by what the warm-up showed. */
  private readonly variances: Float64Array;
  // Working space, so that scoring allocates nothing.
  private readonly densities: Float64Array;
  private readonly shares: Float64Array;
  private readonly residual: Float64Array;

  constructor(private readonly population: Population) {
    const { clusters, overall, standardiser, snapshot } = population;
    this.densities = zeros(clusters.length);
    this.shares = zeros(clusters.length);
    this.residual = zeros(standardiser.axes.length);
    this.variances = vectorOf(
      standardiser.axes.length,
      (j) =>
        population.variances[j] * (1 + LEVEL.driftWidening * snapshot.warmUpDrift[j]) +
        snapshot.extraVariance[j],
    );
    const marginalsOf = ({ mean, scatter, n }: Moments): Marginals =>
      new Marginals(mean, this.covariance(scatter, n));
    this.partitions = clusters.map(({ moments }) => marginalsOf(moments));
    const reference = marginalsOf(overall);
    const sizes = clusters.map(({ moments }) => moments.n ** LEVEL.sizePower + 1e-9);
    const total = sum(sizes);
    const weights = sizes.map((size) => (snapshot.paper ? 1 : size / total));
    this.components = new ByMissingAxes((present) => {
      const { logVolume } = reference.over(present);
      const gaussians = this.partitions.map((partition) => partition.over(present));
      const logPeaks = vectorOf(
        gaussians.length,
        (k) => Math.log(weights[k]) + logVolume - gaussians[k].logVolume,
      );
      // Fisher: √χ² is close to normal, about √(n − ½), with a spread that does not depend on n.
      const middle = (axes: number): number => Math.sqrt(Math.max(axes - 0.5, 0));
      const shift = middle(snapshot.dimension) - middle(present.length);
      return { gaussians, logPeaks, shift, present };
    });
  }

  /** Larger for a more unusual point. */
  score(point: Point): number {
    const { overall, standardiser, snapshot } = this.population;
    const surprise = -softmax(this.logDensities(point), this.shares);
    if (snapshot.paper) return surprise;
    const { shift, present } = this.components.for(point);
    let marginal = 0;
    for (const j of present) {
      marginal +=
        (standardiser.weights[j] * (point.z[j] - overall.mean[j]) ** 2) / this.variances[j];
    }
    return LEVEL.mixtureWeight * surprise + LEVEL.marginalWeight * shifted(marginal, shift);
  }

  /** A point's log-density under each partition. The next call overwrites the array. */
  logDensities(point: Point): Float64Array {
    const { gaussians, logPeaks, shift } = this.components.for(point);
    const { densities, residual } = this;
    for (let k = 0; k < gaussians.length; k++) {
      densities[k] = logPeaks[k] - 0.5 * shifted(gaussians[k].distance(point.z, residual), shift);
    }
    this.population.addLabelChances(point.labels, densities);
    return densities;
  }

  /** The score of a point at which the paper's Eq. 2, in the user's units, equals `density`. */
  scoreAtDensity(density: number): number {
    const { overall, standardiser } = this.population;
    const reference = this.covariance(overall.scatter, overall.n);
    let score = -Math.log(density);
    for (const [j, { scale }] of standardiser.axes.entries()) {
      score -= Math.log(scale) + 0.5 * Math.log(2 * Math.PI * reference[cell(j, j)]);
    }
    return this.population.labels.reduce((rest, { entropy }) => rest - entropy, score);
  }

  /** The partition most likely to have produced a point. */
  likeliest(point: Point): number {
    return indexOfMax(this.logDensities(point));
  }

  /** What one partition expects of each present axis, given the others. */
  expectations(z: Float64Array, partition: number): Expectation[] {
    return leaveOneOut(this.partitions[partition].over(presentAxes(z)), z);
  }

  /** What one partition expects of each axis that is missing. */
  predictMissing(point: Point, partition: number): Expectation[] {
    const gaussian = this.components.for(point).gaussians[partition];
    return gaussian.predict(
      point.z,
      Array.from(point.gaps, (gap) => gap.charCodeAt(0)),
    );
  }

  /** Shrunk towards the pooled covariance, so that a small partition is still well conditioned. */
  private covariance(scatter: Float64Array, n: number): Float64Array {
    const { population } = this;
    const { pooled, standardiser, variances, snapshot } = population;
    const size = standardiser.axes.length;
    // The weight of the pooled covariance, in readings.
    const prior = snapshot.paper ? 1 : size + 2;
    const covariance = zeros(scatter.length);
    for (let i = 0, at = 0; i < size; i++) {
      for (let j = 0; j <= i; j++, at++) {
        if (j < i && snapshot.paper) continue;
        covariance[at] = (scatter[at] + prior * pooled[at]) / (n + prior);
      }
      const ridgeShare = snapshot.paper ? 0 : LEVEL.ridge + snapshot.warmUpDrift[i];
      const ridge = population.roundingVariance(i) + ridgeShare * variances[i];
      // A variable of little weight is treated as a noisy one, which in the limit leaves it out.
      covariance[at - 1] = (covariance[at - 1] + ridge) / standardiser.weights[i];
    }
    return covariance;
  }
}

function shifted(squaredDistance: number, shift: number): number {
  return shift === 0 ? squaredDistance : Math.max(Math.sqrt(squaredDistance) + shift, 0) ** 2;
}
