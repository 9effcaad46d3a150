import { cell } from './moments.js';
import { zeros } from './vectors.js';

/** What a model expected of one axis, given the others. */
export interface Expectation {
  readonly axis: number;
  readonly mean: number;
  readonly deviation: number;
}

/**
 * A normal distribution over the axes that a reading has; the others are marginalised out.
 * It is factorised once, in place and packed, because replay builds thousands a second.
 */
export class Gaussian {
  /** ln √det Σ. */
  readonly logVolume: number = 0;
  /** The Cholesky factor, with the reciprocals of its diagonal. */
  private readonly factor: Float64Array;

  /** @param covariance Over every axis, packed. */
  constructor(
    private readonly mean: Float64Array,
    private readonly covariance: Float64Array,
    private readonly axes: readonly number[],
  ) {
    const factor = (this.factor = zeros(cell(axes.length, 0)));
    for (let i = 0, row = 0; i < axes.length; row += ++i) {
      for (let j = 0, other = 0; j <= i; other += ++j) {
        const entry = covariance[cell(axes[i], axes[j])];
        let rest = entry;
        for (let k = 0; k < j; k++) rest -= factor[row + k] * factor[other + k];
        if (j < i) factor[row + j] = rest * factor[other + j];
        else factor[row + j] = 1 / Math.sqrt(Math.max(rest, entry * SMALLEST_PIVOT));
      }
      this.logVolume -= Math.log(factor[row + i]);
    }
  }

  /** The squared Mahalanobis distance. Leaves the whitened residual in `white`. */
  distance(z: Float64Array, white: Float64Array): number {
    const { axes, mean, factor } = this;
    let total = 0;
    for (let i = 0, at = 0; i < axes.length; i++) {
      const axis = axes[i];
      let rest = z[axis] - mean[axis];
      for (let k = 0; k < i; k++) rest -= factor[at++] * white[k];
      rest *= factor[at++];
      white[i] = rest;
      total += rest * rest;
    }
    return total;
  }

  /** The distribution of an axis that is absent, given those that are present. */
  predict(z: Float64Array, axis: number): Expectation {
    const { axes, factor, covariance } = this;
    const white = zeros(axes.length);
    this.distance(z, white);
    const row: number[] = [];
    let mean = this.mean[axis];
    let spread = covariance[cell(axis, axis)];
    for (let i = 0, at = 0; i < axes.length; i++) {
      let rest = covariance[cell(axis, axes[i])];
      for (let k = 0; k < i; k++) rest -= factor[at++] * row[k];
      row.push(rest * factor[at++]);
      mean += row[i] * white[i];
      spread -= row[i] ** 2;
    }
    const least = covariance[cell(axis, axis)] * SMALLEST_PIVOT;
    return { axis, mean, deviation: Math.sqrt(Math.max(spread, least)) };
  }

  /** Σ⁻¹ over the present axes, as a full square, row by row. */
  precision(): Float64Array {
    const { factor } = this;
    const size = this.axes.length;
    const inverse = zeros(factor.length);
    const precision = zeros(size * size);
    for (let i = 0, row = 0; i < size; row += ++i) {
      for (let j = 0; j <= i; j++) {
        let rest = i === j ? 1 : 0;
        for (let k = j; k < i; k++) rest -= factor[row + k] * inverse[cell(k, j)];
        inverse[row + j] = rest * factor[row + i];
      }
      for (let a = 0; a <= i; a++) {
        for (let b = 0; b <= i; b++) precision[a * size + b] += inverse[row + a] * inverse[row + b];
      }
    }
    return precision;
  }

  /** For each present axis, its distribution given all the others. */
  leaveOneOut(z: Float64Array): Expectation[] {
    const { axes, mean } = this;
    const precision = this.precision();
    return axes.map((axis, i) => {
      const row = i * axes.length;
      let pull = 0;
      for (let j = 0; j < axes.length; j++)
        pull += precision[row + j] * (z[axes[j]] - mean[axes[j]]);
      return {
        axis,
        mean: z[axis] - pull / precision[row + i],
        deviation: precision[row + i] ** -0.5,
      };
    });
  }
}

/** Stored covariances have single precision, so a smaller pivot is rounding error. */
const SMALLEST_PIVOT = 1e-6;
