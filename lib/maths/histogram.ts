import { clamp } from './numbers.js';
import { zeros } from './vectors.js';

/** Weights of scores in equal bins of asinh(score): fine near zero, and without a bound to choose. */
export type Histogram = Float64Array;

const BINS = 400;
const BIN_WIDTH = 0.04;
const LOWEST = -6;
/** A lighter bin is emptied, which keeps the stored histogram short. */
const FORGOTTEN = 1e-4;

export function emptyHistogram(): Histogram {
  return new Float64Array(BINS);
}

export function binOf(score: number): number {
  // Math.asinh takes several times as long, for a precision that bins do not need.
  const asinh = Math.sign(score) * Math.log(Math.abs(score) + Math.sqrt(score * score + 1));
  return clamp(Math.floor((asinh - LOWEST) / BIN_WIDTH + 0.5), 0, BINS - 1);
}

/** @param counts By bin. */
export function addToHistogram(histogram: Histogram, counts: Map<number, number>): Histogram {
  counts.forEach((count, bin) => (histogram[bin] += count));
  return histogram;
}

export function weightOf(histogram: Histogram): number {
  let total = 0;
  for (let bin = 0; bin < BINS; bin++) total += histogram[bin];
  return total;
}

/** The score above which `share` of the histogram's total `weight` lies. */
export function upperQuantile(histogram: Histogram, weight: number, share: number): number {
  let wanted = share * weight;
  for (let bin = BINS - 1; bin >= 0; bin--) {
    if (histogram[bin] > wanted) {
      return Math.sinh(LOWEST + (bin + 0.5 - wanted / histogram[bin]) * BIN_WIDTH);
    }
    wanted -= histogram[bin];
  }
  return 0;
}

export function fadeHistogram(histogram: Histogram, factor: number): Histogram {
  const faded = zeros(BINS);
  for (let bin = 0; bin < BINS; bin++) {
    if (histogram[bin] > FORGOTTEN) faded[bin] = histogram[bin] * factor;
  }
  return faded;
}
