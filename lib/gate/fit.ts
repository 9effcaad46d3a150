import type { Snapshot } from '../ams/model/snapshot.js';
import type { GateSetup } from '../ams/setup.js';
import { fitSnapshot } from '../ams/warm-up/fit.js';
import { Checks } from '../checks/index.js';
import { Histories } from '../domain/history.js';
import type { Reading } from '../domain/reading.js';
import { isMissing } from '../domain/values.js';

/** Fits the first snapshot to readings in time order. They may include faults. */
export function fit(setup: GateSetup, readings: readonly Reading[]): Snapshot {
  const checks = new Checks(setup.variables);
  const histories = new Histories();
  const passed = readings.filter((reading) => {
    const history = histories.of(reading);
    const findings = checks.inspect(reading, history);
    if (history) checks.update(reading.values, history);
    return (
      findings.length === 0 &&
      !setup.variables.every((variable, i) => isMissing(variable, reading.values[i]))
    );
  });
  return fitSnapshot(setup, passed);
}
