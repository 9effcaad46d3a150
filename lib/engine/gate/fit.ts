import { median } from '../../maths/numbers.js';
import { withPeers } from '../ams/learning/peers.js';
import { withExcursions } from '../ams/learning/rare-states.js';
import type { Snapshot } from '../ams/model/snapshot.js';
import { fitSnapshot, type WarmUpReading } from '../ams/warm-up/fit.js';
import { groupBy } from '../../collections.js';
import { isBad } from '../../model/finding.js';
import { Histories } from '../../model/history.js';
import type { Reading } from '../../model/reading.js';
import { isMissing, numberOf } from '../../model/values.js';
import { inspectorsOf } from '../checks/inspector.js';
import { BASELINE, PEERS } from '../parameters/checks.js';
import type { GateSetup } from '../setup.js';
import { without, withoutIdle } from './enforcement.js';
import { Gate } from './gate.js';
import { recordCompleteness, withRecentValues } from './partial-readings.js';
import { findJunk } from './sentinels.js';

/** A longer history is thinned to this many runs of consecutive readings, evenly spaced. */
const RUNS = 40;
const RUN_LENGTH = 500;

/** Fits the first snapshot to readings in time order. They may include faults. */
export function fit(setup: GateSetup, history: readonly Reading[]): Snapshot {
  const readings = thin(withinRules(setup, history));
  if (setup.gate.profile === 'paper') return fitSnapshot(setup, readings);

  const clean = withoutJunk(setup, evenlyByDevice(setup, readings));
  return withPeersAndRareStates(setup, fitSnapshot(setup, completed(setup, clean)), clean);
}

/** Leaves out the values that the user's limits and rules would withhold. */
function withinRules(setup: GateSetup, readings: readonly Reading[]): Reading[] {
  const inspectorOf = inspectorsOf(setup, null);
  const histories = new Histories();
  return readings.flatMap((reading) => {
    const history = histories.of(reading);
    const inspector = inspectorOf(reading);
    const { variables } = inspector;
    const inspection = inspector.inspect(reading, history);
    if (history) inspector.update(history, reading, inspection);
    const working = withoutIdle(reading.values, inspection);
    const values = without(isBad, variables, working, inspection.findings);
    const isEmpty = variables.every((variable, i) => isMissing(variable, values[i]));
    return isEmpty ? [] : { ...reading, values };
  });
}

function thin(readings: readonly Reading[]): readonly Reading[] {
  const period = readings.length / RUNS;
  return readings.filter((_, i) => (readings.length - 1 - i) % period < RUN_LENGTH);
}

/** Keeps only the latest readings of a device that sent far more than the others. */
function evenlyByDevice(setup: GateSetup, readings: readonly Reading[]): readonly Reading[] {
  const devices = [...groupBy(readings, ({ device }) => device)].filter(([name]) => name !== null);
  if (devices.length < 3) return readings;
  const usual = median(devices.map(([, sent]) => sent.length));
  const most = Math.max(PEERS.mostWeight * usual, BASELINE.leastReadings);
  const excess = new Set(devices.flatMap(([, sent]) => sent.slice(0, -most)));
  return readings.filter((reading) => !excess.has(reading));
}

function withoutJunk(setup: GateSetup, readings: readonly Reading[]): Reading[] {
  const junk = setup.variables.map((variable, j) => {
    const numbers = readings.map(({ values }) => numberOf(variable, values[j]));
    return variable.type === 'numeric' ? findJunk(readings, numbers) : [];
  });
  return readings.map((reading, i) => ({
    ...reading,
    values: reading.values.map((value, j) => (junk[j]?.[i] ? null : value)),
  }));
}

/** Fills in partial readings as the gate will. */
function completed(setup: GateSetup, readings: readonly Reading[]): WarmUpReading[] {
  const inspectorOf = inspectorsOf(setup, () => null);
  const histories = new Histories();
  return readings.map((reading) => {
    const history = histories.of(reading);
    if (!history) return reading;
    const values = withRecentValues(setup.variables, reading.values, reading.time, history);
    const inspector = inspectorOf(reading);
    const inspection = inspector.inspect(reading, history);
    inspector.update(history, reading, inspection);
    recordCompleteness(history, inspection);
    return values === reading.values ? reading : { ...reading, values, sent: reading.values };
  });
}

/** These two come from the devices' histories, so the warm-up is judged once to find them. */
function withPeersAndRareStates(
  setup: GateSetup,
  snapshot: Snapshot,
  readings: readonly Reading[],
): Snapshot {
  const gate = new Gate(setup, snapshot);
  const learner = gate.learner();
  const histories = new Histories();
  for (const reading of readings) {
    const history = histories.of(reading);
    if (history) learner.add(reading, gate.judge(reading, null, history));
  }
  const deltas = learner.drain();
  const peers = deltas.flatMap((delta) => delta.peers);
  const excursions = deltas.flatMap((delta) => delta.excursions);
  return withExcursions(setup, withPeers(setup, snapshot, peers), excursions);
}
