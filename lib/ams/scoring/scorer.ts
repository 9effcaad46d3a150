import type { Finding } from '../../domain/finding.js';
import { recordTime, type DeviceHistory } from '../../domain/history.js';
import type { Reading } from '../../domain/reading.js';
import type { Expectation } from '../../maths/gaussian.js';
import type { Model } from '../model/model.js';
import type { Point } from '../model/point.js';
import type { ByScore } from '../model/snapshot.js';
import { deviceDrift, type DeviceDrift } from './device-drift.js';
import { explain } from './explain.js';
import type { Steps } from './steps.js';

/** A reading's scores. `level`, `step` and `total` are before calibration, and NaN where unknown. */
export interface Scored extends ByScore<number> {
  /** What is compared with the threshold. */
  readonly score: number;
  readonly outlier: boolean;
  /** Null for a reading that was scored without its device's history. */
  readonly steps: Steps | null;
  readonly drift: DeviceDrift | null;
}

/** Says how unusual a reading is, for the fleet and for its own device. */
export class Scorer {
  /** A reading with a higher score is an outlier. */
  readonly threshold: number;

  constructor(private readonly model: Model) {
    this.threshold = model.scheme.threshold(model.setup.gate, model.calibration, model.mixture);
  }

  /** Changes nothing. */
  score(point: Point, time: number | null, history: DeviceHistory | null): Scored {
    const { model } = this;
    const { calibration } = model;
    const past = model.scheme.usesHistory ? history : null;
    const level = model.mixture.score(point);
    const steps = past && model.steps.score(point.z, time, past);
    const step = steps ? steps.score : NaN;
    const total = calibration.total(level, step);
    const score = calibration.score(level, total);
    const drift =
      past && deviceDrift(past.levels, calibration.level(level), model.parameters.deviceDrift);
    return { level, step, total, score, outlier: score > this.threshold, steps, drift };
  }

  /** The variables that made a reading an outlier, worst first. */
  explain({ values }: Reading, point: Point, scored: Scored): Finding[] {
    const { model } = this;
    const partition = model.mixture.likeliest(point);
    const steps = model.calibration.blamesStep(scored) ? scored.steps : null;
    const expect = (z: Float64Array): Expectation[] =>
      steps ? model.steps.expectations(z, steps) : model.mixture.expectations(z, partition);
    return explain(model, values, point, expect, partition);
  }

  /** Moves a device's history on to a reading that was scored against it. */
  update(history: DeviceHistory, point: Point, time: number | null, scored: Scored): void {
    const { steps, drift, outlier } = scored;
    if (!steps || !drift) return;
    history.levels = drift.averages;
    recordTime(history, time);
    this.model.steps.update(history, point.z, steps, outlier);
  }
}
