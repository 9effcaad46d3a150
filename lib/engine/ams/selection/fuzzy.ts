import { oncePer } from '../../../collections.js';
import type { FuzzySettings } from '../../../config/gate.js';

const TERMS = ['low', 'medium', 'high'] as const;
const PEAKS = [0, 0.5, 1];

/** Most partitions have a lower probability than this for any one reading. */
export const UNLIKELY = 0.05;

/**
 * One end of a centre-of-sets type reduction: the least (or, with `side` 1, the greatest) mean of
 * the ascending `points` under any weights between `lower` and `upper`. This is Wu and Nie's EIASC:
 * from the lower weights, raise one after another from that end while it moves the mean outwards.
 */
export function reduceType(
  points: ArrayLike<number>,
  lower: ArrayLike<number>,
  upper: ArrayLike<number>,
  side: -1 | 1,
): number {
  const count = points.length;
  let moment = 0;
  let weight = 0;
  for (let i = 0; i < count; i++) {
    moment += points[i] * lower[i];
    weight += lower[i];
  }
  for (let step = 0; step < count; step++) {
    const i = side < 0 ? step : count - 1 - step;
    if (weight > 0 && side * (points[i] * weight - moment) <= 0) break;
    moment += points[i] * (upper[i] - lower[i]);
    weight += upper[i] - lower[i];
  }
  return moment / weight;
}

function triangle(x: number, peak: number, halfWidth: number): number {
  return Math.max(0, 1 - Math.abs(x - peak) / halfWidth);
}

/** The interval type-2 controller that rates how well a partition suits a reading. */
export class FuzzyController {
  /** Finding the centroids takes longer than an exchange, so a controller is reused. */
  static readonly for = oncePer((settings: FuzzySettings) => new FuzzyController(settings));

  /** No partition whose probability is below `UNLIKELY` suits better than this. */
  readonly unlikelyAtBest: number;
  /** For each rule, probability first, the index of its output term. */
  private readonly rules: number[];
  /** The ends of each output term's centroid. */
  private readonly left: Float64Array;
  private readonly right: Float64Array;
  /** Rules with the same output share a centroid, so their firing intervals can be added up. */
  private readonly lower = new Float64Array(TERMS.length);
  private readonly upper = new Float64Array(TERMS.length);

  private constructor(private readonly settings: FuzzySettings) {
    this.rules = TERMS.flatMap((term) => settings.rules[term].map((out) => TERMS.indexOf(out)));
    const grid = Float64Array.from({ length: 101 }, (_, i) => i / 100);
    const centroids = (side: -1 | 1): Float64Array =>
      Float64Array.from(PEAKS, (peak) => {
        const lower = grid.map((x) => triangle(x, peak, settings.lowerWidth));
        const upper = grid.map((x) => triangle(x, peak, settings.upperWidth));
        return reduceType(grid, lower, upper, side);
      });
    this.left = centroids(-1);
    this.right = centroids(1);
    const unlikely = [...grid.filter((probability) => probability <= UNLIKELY)];
    const best = Math.max(...unlikely.flatMap((p) => [...grid].map((d) => this.suitability(p, d))));
    // The surface is smooth, and this is far more than it rises between the points of the grid.
    this.unlikelyAtBest = best + 0.05;
  }

  /** The paper's ω. Both inputs, and the result, are between 0 and 1. */
  suitability(probability: number, distance: number): number {
    const { lower, upper, rules } = this;
    const { lowerWidth, upperWidth } = this.settings;
    lower[0] = lower[1] = lower[2] = upper[0] = upper[1] = upper[2] = 0;
    for (let p = 0; p < 3; p++) {
      const most = triangle(probability, p / 2, upperWidth);
      if (most === 0) continue;
      const least = triangle(probability, p / 2, lowerWidth);
      for (let d = 0; d < 3; d++) {
        const output = rules[3 * p + d];
        upper[output] += most * triangle(distance, d / 2, upperWidth);
        lower[output] += least * triangle(distance, d / 2, lowerWidth);
      }
    }
    return (reduceType(this.left, lower, upper, -1) + reduceType(this.right, lower, upper, 1)) / 2;
  }
}
