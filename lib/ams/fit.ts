import type { Reading } from '../reading.js';
import { leewayForDevices, leewayForTravel, wander } from './allowances.js';
import { basisOf, fitAxis, hasAxis, type Axis } from './axes.js';
import { Calibration } from './calibration.js';
import { check } from './checks.js';
import { binOf, emptyHistogram } from './histogram.js';
import { Histories } from './history.js';
import { emptyMoments } from './moments.js';
import { clamp } from './numbers.js';
import { Layout, numberOf } from './point.js';
import { Population } from './population.js';
import { firstWitnesses } from './regime.js';
import { matchPartitions } from './reshape.js';
import { byScore, roomFor, SCORES, type GateSetup, type Snapshot } from './snapshot.js';
import { addLesson, StepModel } from './steps.js';
import { establishedDevices, WarmUp } from './warm-up.js';

/** A longer history is thinned to this many runs of consecutive readings, evenly spaced. */
const RUNS = 40;
const RUN_LENGTH = 500;
/** A variable with fewer values waits for an axis. */
const LEAST_VALUES = 20;
/** Each rehearsal learns one more of: steps, their scores, the total's scores, and the fences. */
const REHEARSALS = 5;
/** The share of the warm-up that stays out of the partitions, beside what is beyond the fence. */
const LEFT_OUT = 0.01;

/** Fits the first snapshot to readings in time order. They may include faults. */
export function fit(setup: GateSetup, readings: readonly Reading[]): Snapshot {
  const { profile } = setup.gate;
  const frozen = profile === 'frozen';
  const histories = new Histories();
  const sound = thin(readings.filter((r) => !check(setup.variables, r.values, histories.of(r))));
  const axes = fitAxes(setup, sound);
  const layout = new Layout(setup.variables, axes);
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
    const { scores } = rehearse(setup, layout, { ...blank, ...warmUp.partitions() }, warmUp, false);
    warmUp.readmit(new Calibration(scores, LEFT_OUT).ranges.level.limit(LEFT_OUT));
  }
  const snapshot = { ...blank, ...warmUp.partitions() };
  return matchPartitions(setup, rehearse(setup, layout, snapshot, warmUp, !blank.paper));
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

/** Runs the warm-up past the gate's models until the steps and the scores have settled. */
function rehearse(
  { gate }: GateSetup,
  layout: Layout,
  start: Snapshot,
  warmUp: WarmUp,
  withHistory: boolean,
): Snapshot {
  const population = new Population(layout, start);
  const members = warmUp.scoreOutOfFold();
  let snapshot = start;
  for (let round = 0; round < REHEARSALS; round++) {
    const calibration = new Calibration(snapshot.scores, gate.rejectRate);
    const model = new StepModel(population, snapshot);
    const histories = new Histories();
    const steps = emptyMoments(layout.axes.length);
    const scores = byScore(emptyHistogram);
    for (const { reading, point, level } of members) {
      const history = withHistory ? histories.of(reading) : null;
      const step = history ? model.score(point.z, reading.time, history) : NaN;
      const scored = { level, step, total: calibration.total(level, step) };
      const outlier = round > 0 && calibration.score(level, scored.total) > calibration.threshold;
      for (const kind of SCORES) {
        if (calibration.records(scored, kind)) scores[kind][binOf(scored[kind])]++;
      }
      if (!outlier && !Number.isNaN(step)) addLesson(steps, model.lesson(), snapshot.steps);
      if (history) model.advance(point.z, reading.time, history, outlier);
    }
    snapshot = { ...snapshot, steps, scores };
  }
  return snapshot;
}
