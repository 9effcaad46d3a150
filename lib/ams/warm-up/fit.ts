import type { Reading } from '../../domain/reading.js';
import { leewayForDevices, leewayForTravel, wander } from './extra-variance.js';
import { basisOf, fitAxis, hasAxis, type Axis } from '../model/axes.js';
import { Calibration, histogramsOf } from '../scoring/calibration.js';
import { check } from '../../checks/index.js';
import { emptyHistogram } from '../../maths/histogram.js';
import { Histories } from '../../domain/history.js';
import { emptyMoments } from '../../maths/moments.js';
import { clamp } from '../../maths/numbers.js';
import { Standardiser, numberOf } from '../model/point.js';
import { Population } from '../model/population.js';
import { firstWitnesses } from '../learning/regime.js';
import { matchPartitions } from '../model/reshape.js';
import { byScore, roomFor, type GateSetup, type Snapshot } from '../model/snapshot.js';
import { addLesson, StepModel } from '../scoring/steps.js';
import { establishedDevices, WarmUp, type Member } from './core.js';

/** A longer history is thinned to this many runs of consecutive readings, evenly spaced. */
const RUNS = 40;
const RUN_LENGTH = 500;
/** A variable with fewer values waits for an axis. */
const LEAST_VALUES = 20;
const REHEARSALS = 4;
/** The share of the warm-up that stays out of the partitions, beside what is beyond the fence. */
const LEFT_OUT = 0.01;

/** Fits the first snapshot to readings in time order. They may include faults. */
export function fit(setup: GateSetup, readings: readonly Reading[]): Snapshot {
  const { profile } = setup.gate;
  const frozen = profile === 'frozen';
  const histories = new Histories();
  const sound = thin(readings.filter((r) => !check(setup.variables, r.values, histories.of(r))));
  const axes = fitAxes(setup, sound);
  const layout = new Standardiser(setup.variables, axes);
  const points = sound.map(({ values }) => layout.locate(values).z);
  const series = axes.map((_, j) => points.map((z) => z[j]));
  const devices = establishedDevices(sound);
  const blank: Snapshot = {
    exchanges: 0,
    adoptions: 0,
    axes,
    basis: basisOf(axes),
    dimension: axes.length,
    freshness: axes.map(() => 1),
    wander: series.map((own) => (frozen ? wander(own) : 0)),
    leeway: series.map(
      (own) => leewayForDevices(own, devices) + (frozen ? 0 : leewayForTravel(own)),
    ),
    clusters: [],
    categories: new Map(),
    steps: emptyMoments(axes.length),
    scores: byScore(emptyHistogram),
    paper: profile === 'paper',
    newcomers: new Map(),
    witnesses: firstWitnesses(sound, roomFor(setup)),
    upheaval: null,
  };

  const warmUp = new WarmUp(setup, layout, blank, sound);
  // A model that goes on learning must start as wide as it will become, or its threshold is stale.
  if (!frozen) {
    const scores = histogramsOf(warmUp.scoreOutOfFold(), LEFT_OUT);
    warmUp.readmit(new Calibration(scores, LEFT_OUT).ranges.level.limit(LEFT_OUT));
  }
  const members = warmUp.scoreOutOfFold();
  const scores = histogramsOf(members, setup.gate.rejectRate);
  const snapshot = { ...blank, ...warmUp.partitions(), scores };
  return matchPartitions(
    setup,
    blank.paper ? snapshot : rehearse(setup, layout, snapshot, members),
  );
}

function thin(readings: readonly Reading[]): readonly Reading[] {
  const period = readings.length / RUNS;
  return readings.filter((_, i) => (readings.length - 1 - i) % period < RUN_LENGTH);
}

function fitAxes({ variables }: GateSetup, readings: readonly Reading[]): Axis[] {
  const enough = clamp(readings.length / 2, 1, LEAST_VALUES);
  return variables.flatMap((variable, i) => {
    if (!hasAxis(variable)) return [];
    const values = readings.map((r) => numberOf(variable, r.values[i])).filter(Number.isFinite);
    return values.length >= enough ? [fitAxis(variable, values)] : [];
  });
}

/** Runs the warm-up past the step model until the steps, and their scores, have settled. */
function rehearse(
  { gate }: GateSetup,
  layout: Standardiser,
  start: Snapshot,
  members: readonly Member[],
): Snapshot {
  const population = new Population(layout, start);
  let snapshot = start;
  for (let round = 0; round < REHEARSALS; round++) {
    const calibration = new Calibration(snapshot.scores, gate.rejectRate);
    const model = new StepModel(population, snapshot);
    const histories = new Histories();
    const steps = emptyMoments(layout.axes.length);
    const scored = members.map(({ reading, point, level }) => {
      const history = histories.of(reading);
      if (!history) return { level, step: NaN };
      const step = model.score(point.z, reading.time, history);
      const outlier =
        calibration.score(level, calibration.total(level, step)) > calibration.threshold;
      if (!outlier && !Number.isNaN(step)) addLesson(steps, model.lesson(), snapshot.steps);
      model.advance(point.z, reading.time, history, outlier);
      return { level, step };
    });
    snapshot = { ...snapshot, steps, scores: histogramsOf(scored, gate.rejectRate) };
  }
  return snapshot;
}
