import { Gaussian, type Expectation } from '../../maths/gaussian.js';
import type { DeviceHistory } from '../../domain/history.js';
import { addVector, cell, variance, type Moments } from '../../maths/moments.js';
import { clamp } from '../../maths/numbers.js';
import { ByGaps, presentAxes } from '../model/point.js';
import type { Population } from '../model/population.js';
import type { Snapshot } from '../model/snapshot.js';
import { zeros } from '../../maths/vectors.js';

// A history's track has these five numbers for each axis.
/** The last value that was believed. */
const ANCHOR = 0;
/** How far the last value was from the anchor, if it was doubted. */
const DOUBTED = 1;
/** A slow average of the values that came by no great step. */
const BASELINE = 2;
/** The size of the device's recent steps; 0 until the axis has an anchor. */
const VOLATILITY = 3;
/** How many readings have lacked the axis since it was last seen. */
const SKIPPED = 4;
const SLOTS = 5;
/** Tracks count in this fraction of a standard unit. */
const UNIT = 4096;

/** No step is held to less than this share of the fleet's variance: so small a fault is harmless. */
const FLOOR = 0.015;
/** How much a device's own volatility counts against the fleet's. */
const OWN_SHARE = 0.7;
const VOLATILITY_RATE = 0.15;
const BASELINE_RATE = 0.05;
/** The share of the way back to its baseline that a value is expected to go. */
const REVERSION = 0.1;
/** A step of more standard deviations is doubted, and is cut off there for learning. */
const DOUBT = 3;
/** Of the multivariate Student distribution that steps are taken to follow. */
const FREEDOM = 3;
const CORRELATION_KEPT = 0.95;

/**
 * Judges a point by the step from where its device was. A fault usually hits one variable and a
 * real event several, so the score is the largest step that the other variables do not explain.
 */
export class StepModel {
  /** Of the point last scored, by axis: its step, the usual size of one, and their ratio. */
  private readonly step: Float64Array;
  private readonly usual: Float64Array;
  private readonly ratios: { z: Float64Array; gaps: string };
  /** Whether each step was measured from a doubted value. */
  private readonly followed: boolean[];
  /** By what factor the time that has passed widened each step's variance. */
  private readonly widening: Float64Array;
  private readonly fleet: number[];
  private readonly floors: number[];
  private readonly correlation: Float64Array;
  private readonly precisions: ByGaps<{ present: number[]; precision: Float64Array }>;

  constructor(
    private readonly population: Population,
    private readonly snapshot: Pick<Snapshot, 'steps' | 'basis'>,
  ) {
    const { variances } = population;
    const { steps } = snapshot;
    const size = variances.length;
    this.step = zeros(size);
    this.usual = zeros(size);
    this.widening = zeros(size);
    this.ratios = { z: zeros(size), gaps: '' };
    this.followed = variances.map(() => false);
    this.fleet = variances.map((overall, j) => (steps.n > 0 ? variance(steps, j) : overall / 4));
    this.floors = variances.map((overall, j) => FLOOR * overall + population.grain(j));

    const correlation = (this.correlation = zeros(steps.scatter.length));
    const deviations = this.fleet.map((fleet, j) => Math.sqrt(fleet + this.floors[j]));
    for (let i = 0, at = 0; i < size; i++) {
      for (let j = 0; j < i; j++, at++) {
        const covariance = steps.scatter[at] / (steps.n || 1);
        correlation[at] = (CORRELATION_KEPT * covariance) / (deviations[i] * deviations[j]);
      }
      correlation[at++] = 1 / population.layout.weights[i];
    }
    this.precisions = new ByGaps((present) => ({
      present,
      precision: this.ratioModel(present).precision(),
    }));
  }

  /** In standard deviations; NaN if the device has no past on any of the point's axes. */
  score(z: Float64Array, time: number | null, history: DeviceHistory): number {
    this.measure(z, time, history);
    const { present, precision } = this.precisions.for(this.ratios);
    const ratios = this.ratios.z;
    const size = present.length;
    let distance = 0;
    let worst = 0;
    for (let i = 0; i < size; i++) {
      let pull = 0;
      for (let j = 0; j < size; j++) pull += precision[i * size + j] * ratios[present[j]];
      distance += pull * ratios[present[i]];
      worst = Math.max(worst, (pull * pull) / precision[i * size + i]);
    }
    if (size === 0) return NaN;
    // Under a Student distribution, large steps on the other axes widen what is expected of this one.
    return Math.sqrt((worst * (FREEDOM + size - 1)) / (FREEDOM + Math.max(distance - worst, 0)));
  }

  /** The steps of the point last scored, for learning; NaN where there was none. */
  lesson(): number[] {
    const { step, usual } = this;
    const lesson = this.fleet.slice();
    for (let j = 0; j < lesson.length; j++)
      lesson[j] = clamp(step[j], -DOUBT * usual[j], DOUBT * usual[j]);
    return lesson;
  }

  /** @param z The point last scored, possibly with some axes left out. */
  expectations(z: Float64Array): Expectation[] {
    const { step, usual } = this;
    const ratios = this.ratios.z.map((ratio, j) => (Number.isNaN(z[j]) ? NaN : ratio));
    return this.ratioModel(presentAxes(ratios))
      .leaveOneOut(ratios)
      .map(({ axis, mean, deviation }) => ({
        axis,
        mean: z[axis] - step[axis] + mean * usual[axis],
        deviation: deviation * usual[axis],
      }));
  }

  /** Moves a history on to the point last scored. */
  advance(z: Float64Array, time: number | null, history: DeviceHistory, outlier: boolean): void {
    const elapsed = timeBetween(history.time, time);
    const { track, interval } = history;
    if (elapsed > 0) {
      const change = Math.sqrt(Math.sqrt(clamp(elapsed / interval, 0.5, 2)));
      history.interval = Math.ceil(interval > 0 ? interval * change : elapsed);
    }
    history.time = time;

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
      const size = Math.abs(this.step[j]);
      const limit = DOUBT * this.usual[j];
      if (!outlier) {
        const before = (1 - VOLATILITY_RATE) * track[at + VOLATILITY] ** 2;
        const now = (VOLATILITY_RATE * (Math.min(size, limit) * UNIT) ** 2) / this.widening[j];
        track[at + VOLATILITY] = whole(Math.sqrt(before + now)) || 1;
      }
      if (size <= limit) {
        const reach = DOUBT * Math.sqrt(this.population.variances[j]) * UNIT;
        const gap = clamp(value - track[at + BASELINE], -reach, reach);
        track[at + BASELINE] += whole(BASELINE_RATE * gap);
        if (!(outlier && this.followed[j])) track[at + ANCHOR] = value;
      }
      // A doubted value is kept beside the anchor, so the next reading passes whichever was right.
      track[at + DOUBTED] = value - track[at + ANCHOR];
    }
  }

  private measure(z: Float64Array, time: number | null, history: DeviceHistory): void {
    if (history.basis !== this.snapshot.basis || history.track.length !== SLOTS * z.length) {
      history.basis = this.snapshot.basis;
      history.track = Array.from({ length: SLOTS * z.length }, () => 0);
    }
    const { step, usual, ratios } = this;
    const { track, interval } = history;
    // Late, early or after a silence alike: the farther apart in time, the less the past says.
    const intervals = interval > 0 ? Math.max(1, timeBetween(history.time, time) / interval) : 1;
    ratios.gaps = '';
    for (let j = 0, at = 0; j < z.length; j++, at += SLOTS) {
      if (Number.isNaN(z[j]) || track[at + VOLATILITY] === 0) {
        step[j] = ratios.z[j] = NaN;
        ratios.gaps += String.fromCharCode(j);
        continue;
      }
      const own = track[at + VOLATILITY] / UNIT;
      const one = OWN_SHARE * own * own + (1 - OWN_SHARE) * this.fleet[j];
      const walked = one * intervals * (1 + track[at + SKIPPED] / 10);
      const unrelated = Math.max(one, 2 * this.population.variances[j]);
      usual[j] = Math.sqrt(Math.min(walked, unrelated) + this.floors[j]);
      this.widening[j] = usual[j] ** 2 / (one + this.floors[j]);

      const anchor = track[at + ANCHOR];
      const baseline = track[at + BASELINE];
      const believed = z[j] - forecast(anchor, baseline, usual[j]);
      const doubted = z[j] - forecast(anchor + track[at + DOUBTED], baseline, usual[j]);
      this.followed[j] = track[at + DOUBTED] !== 0 && Math.abs(doubted) < Math.abs(believed);
      step[j] = this.followed[j] ? doubted : believed;
      ratios.z[j] = step[j] / usual[j];
    }
  }

  private ratioModel(present: number[]): Gaussian {
    return new Gaussian(zeros(this.step.length), this.correlation, present);
  }
}

/** Adds a lesson to the fleet's steps. An axis without a step counts as it did in `known`. */
export function addLesson(into: Moments, lesson: readonly number[], known: Moments): void {
  let steps = lesson;
  for (let j = 0; j < lesson.length; j++) {
    if (!Number.isNaN(lesson[j])) continue;
    into.scatter[cell(j, j)] += known.n > 0 ? variance(known, j) : 1;
    steps = steps.with(j, 0);
  }
  addVector(into, steps);
}

/** Where a track's value is expected to be next, in standard units. */
function forecast(value: number, baseline: number, usual: number): number {
  return value / UNIT + clamp((REVERSION * (baseline - value)) / UNIT, -2 * usual, 2 * usual);
}

function timeBetween(before: number | null, after: number | null): number {
  return before === null || after === null ? 0 : Math.abs(after - before);
}

/** Rounds, and never to −0. A half that rounding error has nudged still goes the same way. */
function whole(value: number): number {
  return Math.floor(value + 0.500001);
}
