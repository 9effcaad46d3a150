import {
  addToHistogram,
  binOf,
  emptyHistogram,
  upperQuantile,
  weightOf,
  type Histogram,
} from '../../../maths/histogram.js';
import { CALIBRATION } from '../../parameters/scoring.js';
import { byScore, noScores, type ByScore, type ScoreCounts } from '../model/snapshot.js';

/** Where one kind of score usually lies. A spread is the distance from its median to its 90th percentile. */
class ScoreRange {
  /** Whether enough scores have been recorded to go by. */
  readonly ready: boolean;
  /** Scores beyond it are taken for faults, and are not recorded. */
  readonly fence: number;
  private readonly weight: number;
  readonly median: number;
  private readonly spread: number;

  constructor(
    private readonly histogram: Histogram,
    rejectRate: number,
  ) {
    const { leastScores, leastSpread, unknownSpread, fence } = CALIBRATION;
    const weight = (this.weight = weightOf(histogram));
    const q75 = upperQuantile(histogram, weight, 0.25);
    const q90 = upperQuantile(histogram, weight, 0.1);
    this.ready = weight >= leastScores;
    this.median = upperQuantile(histogram, weight, 0.5);
    this.spread = weight > 0 ? Math.max(q90 - this.median, leastSpread) : unknownSpread;
    const reach = fence * Math.max(1, Math.sqrt(0.01 / rejectRate));
    const gap = Math.max(q90 - q75, this.spread / 3, leastSpread);
    this.fence = weight > 0 ? q90 + reach * gap : Infinity;
  }

  /** 0 at the median and 1 at the 90th percentile. */
  normalise(score: number): number {
    return (score - this.median) / this.spread;
  }

  /** The score that a share `rate` of good readings exceed. */
  limit(rate: number): number {
    // A tail thinner than the histogram can show is extended as an exponential one.
    const shown = Math.min(Math.max(rate, 1 / this.weight), 0.5);
    const tail = (from: number): number => (this.spread * Math.log(from / rate)) / Math.log(5);
    const limit = upperQuantile(this.histogram, this.weight, shown) + tail(shown);
    // Where many scores are equal the quantile cuts through them, and they must all pass.
    const lower = upperQuantile(this.histogram, this.weight, Math.min(3 * shown, 0.5));
    const clearance = limit - lower < CALIBRATION.tie ? CALIBRATION.tie : 0;
    return Math.max(limit + clearance, this.median + tail(0.5) / 2);
  }
}

/** Puts scores on one scale, and finds the threshold that gives the chosen false-reject rate. */
export class Calibration {
  readonly ranges: ByScore<ScoreRange>;
  /** A reading with a higher score is an outlier. */
  readonly threshold: number;
  /** Brings a level alone to the scale of a total, such that both meet the same threshold. */
  private readonly stretch: number;

  constructor(scores: ByScore<Histogram>, rejectRate: number) {
    const { level } = (this.ranges = byScore((kind) => new ScoreRange(scores[kind], rejectRate)));
    this.threshold = this.thresholdAt(rejectRate);
    this.stretch = this.threshold / this.level(level.limit(rejectRate));
  }

  private thresholdAt(rate: number): number {
    const { level, total } = this.ranges;
    return total.ready ? Math.max(total.limit(rate), 0.1) : this.level(level.limit(rate));
  }

  /** NaN where there is no step, or too little is known of steps. */
  total(level: number, step: number): number {
    const { ranges } = this;
    return ranges.step.ready ? this.level(level) + ranges.step.normalise(step) : NaN;
  }

  /** The reading's final score: its total where there is one, and else its level alone. */
  score(level: number, total: number): number {
    const { ranges } = this;
    if (ranges.total.ready && !Number.isNaN(total)) return total;
    return this.level(level) * this.stretch;
  }

  /** Whether the step, rather than the level, makes up most of a reading's score. */
  blamesStep({ level, step }: ByScore<number>): boolean {
    return this.ranges.total.ready && this.ranges.step.normalise(step) > this.level(level);
  }

  /**
   * Counts the scores that belong in their histograms. Those of rejected readings do, or the threshold
   * could only fall. Those beyond a fence do not, or a broken sensor would raise it until it passed.
   */
  count(counts: ScoreCounts, { level, step, total }: ByScore<number>): void {
    const { ranges } = this;
    if (level < ranges.level.fence) countScore(counts.level, level);
    if (step < ranges.step.fence) countScore(counts.step, step);
    // A total has its level compressed, so even an absurd level can leave it within its fence.
    const isAbsurd =
      ranges.level.normalise(level) >= 2 * ranges.level.normalise(ranges.level.fence);
    if (total < ranges.total.fence && !isAbsurd) countScore(counts.total, total);
  }

  /** A level in spreads above the median, compressed logarithmically beyond `levelKnee`. */
  level(level: number): number {
    const { levelKnee } = CALIBRATION;
    const spreads = this.ranges.level.normalise(level);
    return spreads > 0 ? levelKnee * Math.log1p(spreads / levelKnee) : spreads;
  }
}

function countScore(bins: Map<number, number>, score: number): void {
  const bin = binOf(score);
  bins.set(bin, (bins.get(bin) ?? 0) + 1);
}

/**
 * The histograms of some scores. It takes three passes, because which scores are recorded depends on
 * the fences of the pass before, and a total on the histograms of its two parts.
 */
export function histogramsOf(
  scored: readonly { level: number; step?: number }[],
  rejectRate: number,
): ByScore<Histogram> {
  let histograms = byScore(emptyHistogram);
  for (let pass = 0; pass < 3; pass++) {
    const calibration = new Calibration(histograms, rejectRate);
    const counts = noScores();
    for (const { level, step = NaN } of scored)
      calibration.count(counts, { level, step, total: calibration.total(level, step) });
    histograms = byScore((kind) => addToHistogram(emptyHistogram(), counts[kind]));
  }
  return histograms;
}
