import { Histories, intervalsSince, recordTime } from '../../../model/history.js';
import type { Reading, Value } from '../../../model/reading.js';
import { numberOf } from '../../../model/values.js';
import { emptyHistogram } from '../../../maths/histogram.js';
import { emptyMoments } from '../../../maths/moments.js';
import { clamp } from '../../../maths/numbers.js';
import { AXES, WARM_UP } from '../../parameters/warm-up.js';
import type { GateSetup } from '../../setup.js';
import { sampleDevices } from '../learning/regime.js';
import { basisOf, fitAxis, hasAxis, type Axis } from '../model/axes.js';
import { matchPartitions } from '../model/match-partitions.js';
import { Model } from '../model/model.js';
import { Standardiser } from '../model/point.js';
import { sizeLimits } from '../model/size-limits.js';
import { byScore, type Snapshot } from '../model/snapshot.js';
import { Calibration, histogramsOf } from '../scoring/calibration.js';
import { establishedDevices, WarmUp, type Member } from './core.js';
import { driftDuringWarmUp, smoothness, varianceBetweenDevices } from './extra-variance.js';

/** `values` may have been filled in from the device's other messages. `sent` then has its own. */
export interface WarmUpReading extends Reading {
  readonly sent?: readonly Value[];
}

/** Fits a snapshot to readings in time order that have passed the checks. Some may still be outliers. */
export function fitSnapshot(setup: GateSetup, readings: readonly WarmUpReading[]): Snapshot {
  const blank = withoutPartitions(setup, readings);

  const warmUp = new WarmUp(setup, blank, readings);
  // A model that goes on learning must start as wide as it will become, or its threshold is stale.
  if (setup.gate.profile !== 'frozen') {
    const scores = histogramsOf(warmUp.scoreOutOfFold(), WARM_UP.leftOut);
    const { level } = new Calibration(scores, WARM_UP.leftOut).ranges;
    warmUp.readmit(level.limit(WARM_UP.leftOut));
  }
  const members = warmUp.scoreOutOfFold();
  const scores = histogramsOf(members, setup.gate.rejectRate);
  let snapshot = { ...blank, ...warmUp.partitions(), scores };
  for (let pass = 0; !snapshot.paper && pass < WARM_UP.stepPasses; pass++) {
    snapshot = refitSteps(new Model(setup, snapshot), members);
  }
  return matchPartitions(setup, snapshot);
}

/** The axes, and all else that needs no partitions. */
function withoutPartitions(setup: GateSetup, readings: readonly Reading[]): Snapshot {
  const learns = setup.gate.profile !== 'frozen';
  const axes = fitAxes(setup, readings);
  const standardiser = new Standardiser(setup.variables, axes);
  const points = readings.map(({ values }) => standardiser.locate(values).z);
  const series = axes.map((_, j) => points.map((z) => z[j]));
  const devices = establishedDevices(readings);
  return {
    exchanges: 0,
    adoptions: 0,
    axes,
    basis: basisOf(axes),
    dimension: axes.length,
    freshness: axes.map(() => 1),
    warmUpDrift: series.map((values) => (learns ? 0 : driftDuringWarmUp(values))),
    extraVariance: series.map(
      (values) =>
        varianceBetweenDevices(values, devices) +
        (learns ? WARM_UP.smoothVariance * smoothness(values) : 0),
    ),
    clusters: [],
    categories: new Map(),
    steps: emptyMoments(axes.length),
    scores: byScore(emptyHistogram),
    paper: setup.gate.profile === 'paper',
    newVariables: new Map(),
    sampledDevices: sampleDevices(readings, sizeLimits(setup)),
    regimeCandidate: null,
    peers: [],
    rareStates: [],
  };
}

function fitAxes(setup: GateSetup, readings: readonly Reading[]): Axis[] {
  const enough = clamp(readings.length / 2, 1, AXES.leastValues);
  return setup.variables.flatMap((variable, i) => {
    if (!hasAxis(variable)) return [];
    const values = readings.map((r) => numberOf(variable, r.values[i])).filter(Number.isFinite);
    return values.length >= enough ? [fitAxis(variable, values)] : [];
  });
}

/**
 * Runs the warm-up through the step model, and gives the snapshot the steps and scores that came of
 * it. Which steps are outliers depends on those statistics, so this is repeated until they settle.
 */
function refitSteps(model: Model, members: readonly Member[]): Snapshot {
  const { snapshot, calibration, setup } = model;
  const histories = new Histories();
  const moments = emptyMoments(snapshot.axes.length);
  const scored = members.map(({ reading, point, level }) => {
    const history = histories.of(reading);
    if (!history) return { level, step: NaN };
    const { sent }: WarmUpReading = reading;
    const { z } = sent ? model.standardiser.locate(sent) : point;
    // The gaps between the messages of one reading are not the device's interval.
    const steps = model.steps.score(z, sent ? 1 : intervalsSince(history, reading.time), history);
    const total = calibration.total(level, steps.score);
    const outlier = calibration.score(level, total) > calibration.threshold;
    if (!outlier) model.steps.learn(moments, steps);
    recordTime(history, reading.time);
    model.steps.update(history, z, steps, outlier);
    return { level, step: steps.score };
  });
  const scores = histogramsOf(scored, setup.gate.rejectRate);
  return { ...snapshot, steps: moments, scores };
}
