import type { DeviceHistory } from '../../../model/history.js';
import { leaveOneOut, type Expectation, type Marginal } from '../../../maths/gaussian.js';
import { Marginals } from '../../../maths/marginals.js';
import { addVector, cell, variance, type Moments } from '../../../maths/moments.js';
import { clamp } from '../../../maths/numbers.js';
import { vectorOf, zeros } from '../../../maths/vectors.js';
import { STEP } from '../../parameters/scoring.js';
import { ByMissingAxes, presentAxes } from '../model/point.js';
import type { Population } from '../model/population.js';

// `DeviceHistory.track` has these five whole numbers for each axis. A value that came by too large
// a step is doubted until the next one shows whether it was real.
/** The last value that was not doubted. */
const ANCHOR = 0;
/** How far the last value was from the anchor, if it was doubted. */
const DOUBTED = 1;
/** A slow average of the values that were not doubted. */
const BASELINE = 2;
/** The usual size of the device's recent steps; 0 until the axis has an anchor. */
const VOLATILITY = 3;
/** How many readings have lacked the axis since it was last seen. */
const SKIPPED = 4;
const SLOTS = 5;
/** A standardised value of 1 is this much in a track. */
const UNIT = 4096;

/** How a point differs from what its device's past predicted. Each list has an entry for each axis. */
export interface Steps {
  /** In standard deviations; NaN if the device has no past on any of the point's axes. */
  readonly score: number;
  /** The value less its forecast; NaN where the value or its past is missing. */
  readonly sizes: readonly number[];
  /** The standard deviation that was expected of each step. */
  readonly usual: readonly number[];
  /** The axes whose step was measured from a doubted value, which it thereby confirms. */
  readonly fromDoubted: readonly number[];
}

const NO_AXES: readonly number[] = [];

/**
 * The step score: judges a point by the step from where its device was. A fault usually hits one
 * variable and a real event several, so the score is the largest step that the others do not explain.
 */
export class StepModel {
  /** For each axis, the variance of the fleet's steps, and the least that any step is allowed. */
  private readonly fleet: Float64Array;
  private readonly floors: Float64Array;
  /** NaN for each axis. */
  private readonly unknown: readonly number[];
  /** The distribution of the steps over their usual sizes. */
  private readonly ratioModel: Marginals;
  private readonly marginals: ByMissingAxes<Marginal>;
  /** Working space: each step over its usual size. */
  private readonly ratios: { z: Float64Array; gaps: string };
  private readonly work: Float64Array;

  constructor(private readonly population: Population) {
    const { variances } = population;
    const { steps } = population.snapshot;
    const { floor, correlationKept } = STEP;
    const size = variances.length;
    this.ratios = { z: zeros(size), gaps: '' };
    this.work = zeros(size);
    this.fleet = vectorOf(size, (j) => (steps.n > 0 ? variance(steps, j) : variances[j] / 4));
    this.floors = vectorOf(size, (j) => floor * variances[j] + population.roundingVariance(j));
    this.unknown = new Array<number>(size).fill(NaN);

    const correlation = zeros(steps.scatter.length);
    const deviations = vectorOf(size, (j) => Math.sqrt(this.fleet[j] + this.floors[j]));
    for (let i = 0, at = 0; i < size; i++) {
      for (let j = 0; j < i; j++, at++) {
        const covariance = steps.scatter[at] / (steps.n || 1);
        correlation[at] = (correlationKept * covariance) / (deviations[i] * deviations[j]);
      }
      correlation[at++] = 1 / population.standardiser.weights[i];
    }
    this.ratioModel = new Marginals(zeros(size), correlation);
    this.marginals = new ByMissingAxes((present) => this.ratioModel.over(present));
  }

  /**
   * Compares a point with its device's history, and changes neither.
   * @param intervals The time since the device's last reading. The longer, the less its past says.
   */
  score(z: Float64Array, intervals: number, history: DeviceHistory): Steps {
    const { ratios } = this;
    const { track } = history;
    const hasTrack = this.hasTrack(history);
    const sizes = this.unknown.slice();
    const usual = this.unknown.slice();
    let fromDoubted = NO_AXES;
    ratios.gaps = '';
    for (let j = 0, at = 0; j < z.length; j++, at += SLOTS) {
      if (Number.isNaN(z[j]) || !hasTrack || track[at + VOLATILITY] === 0) {
        ratios.z[j] = NaN;
        ratios.gaps += String.fromCharCode(j);
        continue;
      }
      const one = this.stepVariance(track, j);
      const walked = one * intervals * (1 + track[at + SKIPPED] / STEP.skipsToDouble);
      const unrelated = Math.max(one, 2 * this.population.variances[j]);
      usual[j] = Math.sqrt(Math.min(walked, unrelated) + this.floors[j]);

      const anchor = track[at + ANCHOR];
      const baseline = track[at + BASELINE];
      sizes[j] = z[j] - this.forecast(anchor, baseline, usual[j]);
      if (track[at + DOUBTED] !== 0) {
        const other = z[j] - this.forecast(anchor + track[at + DOUBTED], baseline, usual[j]);
        if (Math.abs(other) < Math.abs(sizes[j])) {
          sizes[j] = other;
          fromDoubted = [...fromDoubted, j];
        }
      }
      ratios.z[j] = sizes[j] / usual[j];
    }
    return { score: this.largestUnexplained(), sizes, usual, fromDoubted };
  }

  /** Adds one reading's steps to the fleet's, with any large one clipped. A missing one adds the known variance. */
  learn(into: Moments, { score, sizes, usual }: Steps): void {
    if (Number.isNaN(score)) return;
    const { work: clipped } = this;
    const known = this.population.snapshot.steps;
    for (let j = 0; j < sizes.length; j++) {
      const isMissing = Number.isNaN(sizes[j]);
      clipped[j] = isMissing ? 0 : clamp(sizes[j], -STEP.doubt * usual[j], STEP.doubt * usual[j]);
      if (isMissing) into.scatter[cell(j, j)] += known.n > 0 ? variance(known, j) : 1;
    }
    addVector(into, clipped);
  }

  /**
   * What the device's past expects of each axis, given the steps of the others.
   * @param z The point that `steps` were measured on, possibly with some axes left out.
   */
  expectations(z: Float64Array, { sizes, usual }: Steps): Expectation[] {
    const ratios = z.map((value, j) => (Number.isNaN(value) ? NaN : sizes[j] / usual[j]));
    return leaveOneOut(this.ratioModel.over(presentAxes(ratios)), ratios).map(
      ({ axis, mean, deviation }) => ({
        axis,
        mean: z[axis] - sizes[axis] + mean * usual[axis],
        deviation: deviation * usual[axis],
      }),
    );
  }

  /** What the device's anchors alone expect, on the axes that `steps` has. */
  forecasts({ track }: DeviceHistory, { sizes, usual }: Steps): Expectation[] {
    return [...sizes.keys()]
      .filter((axis) => !Number.isNaN(sizes[axis]))
      .map((axis) => {
        const at = axis * SLOTS;
        const mean = this.forecast(track[at + ANCHOR], track[at + BASELINE], usual[axis]);
        return { axis, mean, deviation: usual[axis] };
      });
  }

  /** The device's last reading, doubted or not. NaN on an axis that it has no track on. */
  lastPoint(history: DeviceHistory): Float64Array {
    const track = this.hasTrack(history) ? history.track : [];
    return Float64Array.from(this.fleet, (_, j) => {
      const at = j * SLOTS;
      return track[at + VOLATILITY] > 0 ? (track[at + ANCHOR] + track[at + DOUBTED]) / UNIT : NaN;
    });
  }

  /** Moves a history on to the point that `steps` were measured on. */
  update(history: DeviceHistory, z: Float64Array, steps: Steps, outlier: boolean): void {
    if (!this.hasTrack(history)) {
      history.basis = this.population.snapshot.basis;
      history.track = Array.from({ length: SLOTS * z.length }, () => 0);
    }
    const { track } = history;
    const { doubt, volatilityRate, baselineRate } = STEP;
    for (let j = 0, at = 0; j < z.length; j++, at += SLOTS) {
      if (Number.isNaN(z[j])) {
        track[at + SKIPPED]++;
        continue;
      }
      const value = whole(z[j] * UNIT);
      track[at + SKIPPED] = 0;
      if (track[at + VOLATILITY] === 0) {
        if (outlier) continue;
        track[at + ANCHOR] = track[at + BASELINE] = value;
        track[at + VOLATILITY] = Math.ceil(Math.sqrt(this.fleet[j]) * UNIT) || 1;
        continue;
      }
      const size = Math.abs(steps.sizes[j]);
      const limit = doubt * steps.usual[j];
      if (!outlier) {
        // A step over a long gap is scaled back to what it would have been over one interval.
        const widening = steps.usual[j] ** 2 / (this.stepVariance(track, j) + this.floors[j]);
        const before = (1 - volatilityRate) * track[at + VOLATILITY] ** 2;
        const now = (volatilityRate * (Math.min(size, limit) * UNIT) ** 2) / widening;
        track[at + VOLATILITY] = whole(Math.sqrt(before + now)) || 1;
      }
      if (size <= limit) {
        const reach = doubt * Math.sqrt(this.population.variances[j]) * UNIT;
        const gap = clamp(value - track[at + BASELINE], -reach, reach);
        track[at + BASELINE] += whole(baselineRate * gap);
        if (!(outlier && steps.fromDoubted.includes(j))) track[at + ANCHOR] = value;
      }
      // A doubted value is kept beside the anchor, so the next reading passes whichever was right.
      track[at + DOUBTED] = value - track[at + ANCHOR];
    }
  }

  /** A track from before a variable was added or removed is on other axes, and cannot be used. */
  private hasTrack({ basis, track }: DeviceHistory): boolean {
    return basis === this.population.snapshot.basis && track.length === SLOTS * this.fleet.length;
  }

  /** The variance of a device's step over one usual interval. */
  private stepVariance(track: readonly number[], axis: number): number {
    const deviceStep = track[axis * SLOTS + VOLATILITY] / UNIT;
    return STEP.ownShare * deviceStep * deviceStep + (1 - STEP.ownShare) * this.fleet[axis];
  }

  /** Where a track's value is expected to be next, in standard units. */
  private forecast(value: number, baseline: number, usual: number): number {
    const pull = (STEP.reversion * (baseline - value)) / UNIT;
    return value / UNIT + clamp(pull, -2 * usual, 2 * usual);
  }

  /** Of the steps in `ratios`, the size of the one that the others explain least. */
  private largestUnexplained(): number {
    const { work: gradient } = this;
    const marginal = this.marginals.for(this.ratios);
    const ratios = this.ratios.z;
    const size = marginal.axes.length;
    if (size === 0) return NaN;
    marginal.gradient(ratios, gradient);
    const diagonal = marginal.precisionDiagonal();
    let distance = 0;
    let worst = 0;
    for (let i = 0; i < size; i++) {
      distance += gradient[i] * ratios[marginal.axes[i]];
      worst = Math.max(worst, (gradient[i] * gradient[i]) / diagonal[i]);
    }
    // Under a Student distribution, large steps on the other axes widen what is expected of this one.
    const freedom = STEP.degreesOfFreedom;
    return Math.sqrt((worst * (freedom + size - 1)) / (freedom + Math.max(distance - worst, 0)));
  }
}

/** Rounds, and never to −0. A half is rounded up even if floating-point error has made it a little less. */
function whole(value: number): number {
  return Math.floor(value + 0.500001);
}
