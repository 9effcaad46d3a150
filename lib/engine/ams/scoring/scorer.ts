import type { Variable } from '../../../config/variables.js';
import type { Finding } from '../../../model/finding.js';
import { intervalsSince, paceOf, recordTime, type DeviceHistory } from '../../../model/history.js';
import type { Value } from '../../../model/reading.js';
import type { Expectation } from '../../../maths/gaussian.js';
import { DEVICE_DRIFT, RARE_STATES } from '../../parameters/learning.js';
import { isKnownState } from '../learning/rare-states.js';
import type { Model } from '../model/model.js';
import type { Point } from '../model/point.js';
import type { ByScore, Excursion } from '../model/snapshot.js';
import { deviceDrift, sitsApart, type DeviceDrift } from './device-drift.js';
import { explain } from './explain.js';
import type { Steps } from './steps.js';

/** A reading as it is scored. */
export interface Scorable {
  readonly time: number | null;
  /** Its values, with those of a partial reading filled in. */
  readonly values: readonly Value[];
  readonly point: Point;
  /** Only the values that it brought itself. For most readings this is `point`. */
  readonly sent: Point;
}

/** A reading's scores. `level`, `step` and `total` are before calibration, and NaN where unknown. */
export interface Scored extends ByScore<number> {
  /** What is compared with the threshold. */
  readonly score: number;
  readonly outlier: boolean;
  /** Whether its level is far from the fleet's, whatever its step. */
  readonly far: boolean;
  /** Why its distance from the fleet does not count: its device has always been apart, or it is in a rare state that recurs. */
  readonly exemption: 'own-baseline' | 'known-state' | null;
  /** Null for a reading that was scored without its device's history. */
  readonly steps: Steps | null;
  readonly drift: DeviceDrift | null;
  /** The stay far from the fleet that this reading ends, if it does. */
  readonly excursion: Excursion | null;
}

/** Some of a reading's values, and how unusual they are. */
export interface Scoring {
  readonly scorable: Scorable;
  /** Null where nothing was left to score. */
  readonly scored: Scored | null;
}

/** In `history.excursion`: the device is far from the fleet, but a sensor has been at fault meanwhile. */
const FAULTY_EXCURSION = -1;

/** Says how unusual a reading is, for the fleet and for its own device. */
export class Scorer {
  /** A reading with a higher score is an outlier. */
  readonly threshold: number;
  /**
   * A frozen model of a single machine is there to find slow faults. Their steps are small, and must
   * not make up for a high level.
   */
  private readonly levelStandsAlone: boolean;

  constructor(private readonly model: Model) {
    const { snapshot, calibration } = model;
    const { gate } = model.setup;
    this.threshold =
      snapshot.paper && gate.densityThreshold !== undefined
        ? calibration.score(model.mixture.scoreAtDensity(gate.densityThreshold), NaN)
        : calibration.threshold;
    this.levelStandsAlone = gate.profile === 'frozen' && snapshot.peers.length === 1;
  }

  /** Changes nothing. */
  score({ point, sent, time }: Scorable, history: DeviceHistory | null): Scored {
    const { model, threshold } = this;
    const { calibration } = model;
    const past = model.snapshot.paper ? null : history;
    const level = model.mixture.score(point);
    const steps = past && model.steps.score(sent.z, intervalsSince(past, time), past);
    const step = steps ? steps.score : NaN;
    const total = calibration.total(level, step);
    const spreads = calibration.level(level);
    const drift = past && deviceDrift(past.levels, spreads);

    const far = spreads > RARE_STATES.far;
    let score = calibration.score(level, total);
    if (this.levelStandsAlone) score = Math.max(score, calibration.score(level, NaN));
    let exemption: Scored['exemption'] = null;
    if (score > threshold && past?.apart) {
      exemption = 'own-baseline';
      const usual = Math.min(level, calibration.ranges.level.median);
      score = calibration.score(usual, calibration.total(usual, step)) - DEVICE_DRIFT.apartMargin;
    } else if (score > threshold && far && isKnownState(model, point.z)) {
      exemption = 'known-state';
      score = threshold;
    }
    const excursion = past && spreads < RARE_STATES.back ? this.excursionOf(past) : null;
    const outlier = score > threshold;
    return { level, step, total, score, outlier, far, exemption, steps, drift, excursion };
  }

  /**
   * The variables that made a reading an outlier, worst first.
   * @param variables With the limits of the reading's group, which bound what is expected.
   */
  explain(
    variables: readonly Variable[],
    { values, point, sent }: Scorable,
    scored: Scored,
    history: DeviceHistory | null,
  ): Finding[] {
    const { model } = this;
    const partition = model.mixture.likeliest(point);
    const blamesStep = scored.exemption === 'own-baseline' || model.calibration.blamesStep(scored);
    const steps = blamesStep ? scored.steps : null;
    const expect = (z: Float64Array): Expectation[] =>
      steps ? model.steps.expectations(z, steps) : model.mixture.expectations(z, partition);
    const ownPast = history && scored.steps ? model.steps.forecasts(history, scored.steps) : [];
    return explain(model, values, point, { variables, expect, ownPast, partition }).filter(
      // A value that was only filled in has been judged already.
      ({ variable }) => sent === point || model.standardiser.has(sent, variable),
    );
  }

  /**
   * Moves a device's history on to a reading that was scored against it.
   * @param faulty Whether a check found one of its values at fault.
   */
  update(history: DeviceHistory, { sent, time }: Scorable, scored: Scored, faulty: boolean): void {
    const { steps, drift, outlier, exemption } = scored;
    if (!steps || !drift) return;
    history.levels = drift.averages;
    history.apart = sitsApart(history);
    const before = history.excursion ?? 0;
    history.excursion = !scored.far ? 0 : faulty || before < 0 ? FAULTY_EXCURSION : before + 1;
    recordTime(history, time);
    this.model.steps.update(history, sent.z, steps, outlier || exemption === 'known-state');
  }

  private excursionOf(history: DeviceHistory): Excursion | null {
    const { excursion: readings = 0, time } = history;
    if (readings < RARE_STATES.leastReadings) return null;
    const until = time ?? 0;
    const since = until - readings * paceOf(history);
    return { z: this.model.steps.lastPoint(history), since, until };
  }
}
