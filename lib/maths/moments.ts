import { scaled, zeros } from './vectors.js';

/**
 * The count, mean and scatter of a set of vectors. Two of them merge into those of the union, in
 * any order. Keeping the scatter about the mean, not raw sums of squares, avoids cancellation.
 */
export interface Moments {
  n: number;
  readonly mean: Float64Array;
  /** Σ(z − mean)(z − mean)ᵀ, as a lower triangle packed row by row. */
  readonly scatter: Float64Array;
}

/** Where row `i` and column `j` of a symmetric matrix are in its packed triangle. */
export function cell(i: number, j: number): number {
  return i >= j ? ((i * (i + 1)) >> 1) + j : ((j * (j + 1)) >> 1) + i;
}

export function emptyMoments(size: number): Moments {
  return { n: 0, mean: zeros(size), scatter: zeros(cell(size, 0)) };
}

export function addVector(moments: Moments, z: ArrayLike<number>, weight = 1): void {
  const { mean, scatter } = moments;
  const share = weight / (moments.n + weight);
  const pull = moments.n * share;
  for (let i = 0, at = 0; i < mean.length; i++) {
    const gap = pull * (z[i] - mean[i]);
    for (let j = 0; j <= i; j++) scatter[at++] += gap * (z[j] - mean[j]);
  }
  for (let i = 0; i < mean.length; i++) mean[i] += share * (z[i] - mean[i]);
  moments.n += weight;
}

/** The pairwise update of Chan, Golub and LeVeque. */
export function addMoments(into: Moments, other: Moments): void {
  if (other.n === 0) return;
  addVector(into, other.mean, other.n);
  for (let at = 0; at < into.scatter.length; at++) into.scatter[at] += other.scatter[at];
}

/** A copy with the same mean and covariance, and `factor` times the weight. */
export function fadeMoments({ n, mean, scatter }: Moments, factor: number): Moments {
  return { n: n * factor, mean: scaled(mean, 1), scatter: scaled(scatter, factor) };
}

export function variance({ n, scatter }: Moments, axis: number): number {
  return n > 0 ? scatter[cell(axis, axis)] / n : 0;
}

/** Moments over other axes: `from[i]` is the old place of axis `i`, or −1 for a new standard one. */
export function projectMoments(moments: Moments, from: readonly number[]): Moments {
  const projected = { ...emptyMoments(from.length), n: moments.n || 1 };
  for (const [i, old] of from.entries()) {
    if (old < 0) {
      projected.scatter[cell(i, i)] = projected.n;
      continue;
    }
    projected.mean[i] = moments.mean[old];
    for (let j = 0; j <= i; j++) {
      if (from[j] >= 0) projected.scatter[cell(i, j)] = moments.scatter[cell(old, from[j])];
    }
  }
  return projected;
}
