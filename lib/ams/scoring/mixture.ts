import { Gaussian, type Expectation } from '../../maths/gaussian.js';
import { cell } from '../../maths/moments.js';
import { indexOfMax, softmax, sum } from '../../maths/numbers.js';
import { ByGaps, presentAxes, type Point } from '../model/point.js';
import type { Population } from '../model/population.js';
import type { Snapshot } from '../model/snapshot.js';
import { zeros } from '../../maths/vectors.js';

/** Variance added to every partition, as a share of the overall variance. */
const RIDGE = 0.02;
const MIXTURE_WEIGHT = 0.7;
/** The distance from the overall mean counts too, since a tight cluster of faults is still far out. */
const MARGINAL_WEIGHT = 0.5;
/** A partition weighs its size to this power, as a small one may be a cluster of faults. */
const SHARE_POWER = 2;
/** How much a wandering variable's overall variance is widened. */
const WANDER_ALLOWANCE = 3;

interface Components {
  readonly gaussians: readonly Gaussian[];
  /** The log of each partition's share over its volume. */
  readonly logPeaks: readonly number[];
  /** Added to a distance over the present axes, to make it like one over the usual number. */
  readonly shift: number;
  readonly present: readonly number[];
}

/** The violation detector: how unlikely it is that any partition produced a point. */
export class Mixture {
  /** Of the point last scored: the log-density under each partition. */
  readonly logDensities: Float64Array;
  private readonly shares: Float64Array;
  private readonly white: Float64Array;
  private readonly components: ByGaps<Components>;
  private readonly covariances: readonly Float64Array[];
  private readonly paper: boolean;
  private readonly variances: readonly number[];

  constructor(
    private readonly population: Population,
    private readonly snapshot: Pick<Snapshot, 'dimension' | 'wander' | 'leeway' | 'paper'>,
  ) {
    const { clusters, overall, layout } = population;
    this.paper = snapshot.paper;
    this.logDensities = zeros(clusters.length);
    this.shares = zeros(clusters.length);
    this.white = zeros(layout.axes.length);
    this.variances = population.variances.map(
      (overall, j) => overall * (1 + WANDER_ALLOWANCE * snapshot.wander[j]) + snapshot.leeway[j],
    );
    this.covariances = clusters.map(({ moments }) => this.covariance(moments.scatter, moments.n));
    const reference = this.covariance(overall.scatter, overall.n);
    const sizes = clusters.map(({ moments }) => moments.n ** SHARE_POWER + 1e-9);
    const whole = sum(sizes);
    // Eq. 2 adds the densities up without weights.
    const weights = sizes.map((size) => (this.paper ? 1 : size / whole));
    this.components = new ByGaps((present) => {
      const { logVolume } = new Gaussian(overall.mean, reference, present);
      const gaussians = clusters.map(
        (c, k) => new Gaussian(c.moments.mean, this.covariances[k], present),
      );
      const logPeaks = gaussians.map((own, k) => Math.log(weights[k]) + logVolume - own.logVolume);
      // Fisher: √χ² is close to normal, about √(n − ½), with a spread that does not depend on n.
      const middle = (axes: number): number => Math.sqrt(Math.max(axes - 0.5, 0));
      const shift = middle(this.snapshot.dimension) - middle(present.length);
      return { gaussians, logPeaks, shift, present };
    });
  }

  /** Larger for a more unusual point. Under the paper profile, −ln of Eq. 2 plus a constant. */
  score(point: Point): number {
    const { gaussians, logPeaks, shift, present } = this.components.for(point);
    const { logDensities, white } = this;
    for (let k = 0; k < gaussians.length; k++) {
      logDensities[k] = logPeaks[k] - 0.5 * shifted(gaussians[k].distance(point.z, white), shift);
    }
    this.population.addLabelChances(point.labels, logDensities);
    const surprise = -softmax(logDensities, this.shares);
    if (this.paper) return surprise;

    const { overall, layout } = this.population;
    let marginal = 0;
    for (const j of present) {
      marginal += (layout.weights[j] * (point.z[j] - overall.mean[j]) ** 2) / this.variances[j];
    }
    return MIXTURE_WEIGHT * surprise + MARGINAL_WEIGHT * shifted(marginal, shift);
  }

  /** The score of a point at which Eq. 2, in the user's units, equals `density`. */
  scoreAtDensity(density: number): number {
    const { overall, layout } = this.population;
    const reference = this.covariance(overall.scatter, overall.n);
    let score = -Math.log(density);
    for (const [j, { scale }] of layout.axes.entries()) {
      score -= Math.log(scale) + 0.5 * Math.log(2 * Math.PI * reference[cell(j, j)]);
    }
    return this.population.labels.reduce((rest, { entropy }) => rest - entropy, score);
  }

  /** The partition most likely to have produced the point last scored. */
  likeliest(): number {
    return indexOfMax(this.shares);
  }

  /** What one partition expects of each present axis, given the others. */
  expectations(z: Float64Array, partition: number): Expectation[] {
    const { mean } = this.population.clusters[partition].moments;
    return new Gaussian(mean, this.covariances[partition], presentAxes(z)).leaveOneOut(z);
  }

  /** What one partition expects of each axis that is missing. */
  predictMissing(point: Point, partition: number): Expectation[] {
    const gaussian = this.components.for(point).gaussians[partition];
    return Array.from(point.gaps, (gap) => gaussian.predict(point.z, gap.charCodeAt(0)));
  }

  /** Shrunk towards the pooled covariance, so that a small partition is still well conditioned. */
  private covariance(scatter: Float64Array, n: number): Float64Array {
    const { population, paper } = this;
    const { pooled, layout, variances } = population;
    const size = layout.axes.length;
    const prior = paper ? 1 : size + 2;
    const covariance = zeros(scatter.length);
    for (let i = 0, at = 0; i < size; i++) {
      for (let j = 0; j <= i; j++, at++) {
        if (j === i || !paper) covariance[at] = (scatter[at] + prior * pooled[at]) / (n + prior);
      }
      // A light variable is treated as a noisy one, which in the limit marginalises it out.
      const ridge =
        population.grain(i) + (paper ? 0 : (RIDGE + this.snapshot.wander[i]) * variances[i]);
      covariance[at - 1] = (covariance[at - 1] + ridge) / layout.weights[i];
    }
    return covariance;
  }
}

function shifted(squaredDistance: number, shift: number): number {
  return shift === 0 ? squaredDistance : Math.max(Math.sqrt(squaredDistance) + shift, 0) ** 2;
}
