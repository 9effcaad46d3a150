import { Gaussian, type Expectation, type Marginal } from './gaussian.js';
import { cell } from './moments.js';
import { zeros } from './vectors.js';

/** Up to this many present axes, a factorisation of their own costs too little to be worth avoiding. */
const FEW_AXES = 16;

/** A normal distribution, from which the marginal over any set of axes is taken in the cheaper of two ways. */
export class Marginals {
  private whole: Gaussian | undefined;

  /** @param covariance Packed. */
  constructor(
    private readonly mean: Float64Array,
    private readonly covariance: Float64Array,
  ) {}

  /** @param present In ascending order. */
  over(present: readonly number[]): Marginal {
    const { mean, covariance } = this;
    const missing = mean.length - present.length;
    if (missing === 0) return (this.whole ??= new Gaussian(mean, covariance, present));
    if (present.length > Math.max(missing, FEW_AXES)) {
      this.whole ??= new Gaussian(mean, covariance, [...mean.keys()]);
      if (!this.whole.singular) return new SchurMarginal(this.whole, present);
    }
    return new Gaussian(mean, covariance, present);
  }
}

/**
 * A marginal that factorises only the missing axes. With P the inverse of the whole covariance, and
 * p and m the present and missing axes, its own inverse is the Schur complement Ppp − Ppm Pmm⁻¹ Pmp.
 */
class SchurMarginal implements Marginal {
  readonly logVolume: number;
  private readonly missing: number[] = [];
  /** Has Pmm for its covariance, so its distance of a vector v is vᵀ Pmm⁻¹ v. */
  private readonly block: Gaussian;
  private diagonal: Float64Array | undefined;
  // Working space, with an entry for each missing axis.
  private readonly coupling: Float64Array;
  private readonly work: Float64Array;

  constructor(
    private readonly whole: Gaussian,
    readonly axes: readonly number[],
  ) {
    const { missing } = this;
    const size = whole.axes.length;
    for (let axis = 0, i = 0; axis < size; axis++) {
      if (i < axes.length && axes[i] === axis) i++;
      else missing.push(axis);
    }
    const precision = whole.precision();
    const block = zeros(cell(missing.length, 0));
    for (let a = 0, at = 0; a < missing.length; a++) {
      for (let b = 0; b <= a; b++) block[at++] = precision[missing[a] * size + missing[b]];
    }
    this.block = new Gaussian(zeros(missing.length), block, [...missing.keys()]);
    this.logVolume = whole.logVolume + this.block.logVolume;
    this.coupling = zeros(missing.length);
    this.work = zeros(missing.length);
  }

  /** The distance of the whole point, once each missing axis has its conditional mean. */
  distance(z: Float64Array, work: Float64Array): number {
    // Whitening reads each entry before it writes it, so one vector can serve as both.
    return this.whole.distance(this.fill(z, work), work);
  }

  predict(z: Float64Array, absent: readonly number[]): Expectation[] {
    const filled = this.fill(z, zeros(z.length));
    const variances = this.block.precisionDiagonal();
    return absent.map((axis) => ({
      axis,
      mean: filled[axis],
      deviation: Math.sqrt(variances[this.missing.indexOf(axis)]),
    }));
  }

  gradient(z: Float64Array, into: Float64Array): void {
    const gradient = zeros(z.length);
    this.whole.gradient(this.fill(z, zeros(z.length)), gradient);
    this.axes.forEach((axis, i) => (into[i] = gradient[axis]));
  }

  precisionDiagonal(): Float64Array {
    if (this.diagonal) return this.diagonal;
    const { whole, axes, missing, coupling } = this;
    const precision = whole.precision();
    const diagonal = (this.diagonal = zeros(axes.length));
    for (let i = 0; i < axes.length; i++) {
      const row = axes[i] * whole.axes.length;
      for (let a = 0; a < missing.length; a++) coupling[a] = precision[row + missing[a]];
      diagonal[i] = precision[row + axes[i]] - this.block.distance(coupling, this.work);
    }
    return diagonal;
  }

  /** Copies a point, giving the missing axes their conditional mean: mean − Pmm⁻¹ Pmp (z − mean). */
  private fill(z: Float64Array, into: Float64Array): Float64Array {
    const { whole, axes, missing, coupling, work } = this;
    const { mean } = whole;
    const precision = whole.precision();
    for (let a = 0; a < missing.length; a++) {
      const row = missing[a] * mean.length;
      let total = 0;
      for (let i = 0; i < axes.length; i++) {
        total += precision[row + axes[i]] * (z[axes[i]] - mean[axes[i]]);
      }
      coupling[a] = total;
    }
    this.block.gradient(coupling, work);
    into.set(z);
    for (let a = 0; a < missing.length; a++) into[missing[a]] = mean[missing[a]] - work[a];
    return into;
  }
}
