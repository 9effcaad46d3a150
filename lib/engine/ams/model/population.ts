import { addMoments, emptyMoments, variance, type Moments } from '../../../maths/moments.js';
import { vectorOf, zeros } from '../../../maths/vectors.js';
import type { GateSetup } from '../../setup.js';
import { LabelModel } from './categories.js';
import { Standardiser } from './point.js';
import type { Cluster, Snapshot } from './snapshot.js';

/** The partitions of a snapshot taken together: what scoring and selection both start from. */
export class Population {
  readonly standardiser: Standardiser;
  readonly clusters: readonly Cluster[];
  readonly overall: Moments;
  /** The overall variance of each axis, never below what its resolution can show. */
  readonly variances: Float64Array;
  /** For each axis, what turns a squared difference into weighted overall variances. */
  readonly distanceWeights: Float64Array;
  /** The covariance within partitions, pooled and packed. */
  readonly pooled: Float64Array;
  /** One for each of the standardiser's labelled variables. */
  readonly labels: readonly LabelModel[];

  constructor(
    { variables }: GateSetup,
    readonly snapshot: Snapshot,
  ) {
    const standardiser = (this.standardiser = Standardiser.for(variables)(snapshot.axes));
    const clusters = (this.clusters = snapshot.clusters);
    const overall = (this.overall = emptyMoments(standardiser.axes.length));
    for (const { moments } of clusters) addMoments(overall, moments);
    const size = overall.mean.length;
    this.variances = vectorOf(size, (j) => variance(overall, j) + this.roundingVariance(j));
    this.distanceWeights = vectorOf(size, (j) => standardiser.weights[j] / this.variances[j]);

    const pooled = (this.pooled = zeros(overall.scatter.length));
    for (const { moments } of overall.n > 0 ? clusters : []) {
      for (let at = 0; at < pooled.length; at++) pooled[at] += moments.scatter[at] / overall.n;
    }
    this.labels = standardiser.labelled.map(({ variable: { name } }) => {
      const byPartition = clusters.map(({ categories }) => categories.get(name));
      return new LabelModel(snapshot.categories.get(name), byPartition);
    });
  }

  /** The variance of rounding to the axis's resolution. */
  roundingVariance(axis: number): number {
    return this.standardiser.axes[axis].resolution ** 2 / 12 + 1e-9;
  }

  /** Adds to each partition's entry the log-chance of the labels there, relative to typical ones. */
  addLabelChances(labels: readonly (string | null)[], logChances: Float64Array): void {
    for (let j = 0; j < labels.length; j++) {
      const label = labels[j];
      if (label === null) continue;
      const model = this.labels[j];
      const { weight } = this.standardiser.labelled[j];
      const overall = model.chance(label);
      for (let k = 0; k < logChances.length; k++) {
        logChances[k] += weight * (Math.log(model.chanceIn(k, label, overall)) + model.entropy);
      }
    }
  }
}
