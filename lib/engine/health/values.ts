/** Turns the findings on a variable's values into its fault. Their quality is ignored, since settings change it. */
import { REASONS, type ReasonMeaning } from '../checks/reasons.js';
import { causeOf } from '../checks/sensor/mix-up.js';
import type { Variable } from '../../config/variables.js';
import { findingFor, isBad, type Finding } from '../../model/finding.js';
import type { IncidentKind } from '../../model/incident.js';
import { sensorKey, sensorOf, type Sensor } from '../../model/sensor.js';
import { isMissing, type Value } from '../../model/values.js';
import { quantity } from '../../model/wording.js';
import { duration } from './wording.js';
import { faultOfVariable, recordGood, recordSymptom, type Symptom } from './faults.js';
import type { HealthInput, Tracking } from './state.js';

const MEANINGS = new Map<string, ReasonMeaning>(Object.entries(REASONS));

export function reasonsOf(kind: IncidentKind): string[] {
  return [...MEANINGS].filter(([, meaning]) => meaning.kind === kind).map(([reason]) => reason);
}

export function trackValues(
  tracking: Tracking,
  { findings, idle, history }: HealthInput,
  values: readonly Value[],
  at: number,
): void {
  const { setup, health } = tracking;
  if (findings.length === 0 && health.faults.length === 0) return;
  for (const [i, variable] of setup.variables.entries()) {
    const finding = findingFor(findings, variable);
    const meaning = finding && meaningOf(finding);
    const sensor = sensorOf(history?.sensors, i, sensorKey(variable));
    if (meaning) {
      recordSymptom(tracking, symptomOf(variable, meaning, finding, sensor, at));
      continue;
    }
    const fault = faultOfVariable(health, variable.name);
    // No learned check has seen a value that is idle or that a rule has withheld, and a drift
    // cannot be seen while the peers are away. None of these is a recovery.
    const isUnchecked = idle?.includes(i) || (finding && isBad(finding)) || sensor?.drift?.drifting;
    if (fault && !isUnchecked && !isMissing(variable, values[i])) recordGood(tracking, fault, at);
  }
}

function meaningOf({ reason, quality }: Finding): ReasonMeaning | undefined {
  // A value that its sender calls suspect is no fault. One that it calls bad is.
  return reason === 'sender' && quality === 'suspect' ? undefined : MEANINGS.get(reason);
}

function symptomOf(
  variable: Variable,
  { kind, state = kind, isVague }: ReasonMeaning,
  { reason, value, expected, detail }: Finding,
  sensor: Sensor | null,
  at: number,
): Symptom {
  const { name } = variable;
  // A sensor is found to be stuck long after it stuck.
  const repeatedFor =
    reason === 'stuck' && sensor ? Math.round((sensor.run - 1) * sensor.interval) : 0;
  return {
    variable: name,
    kind,
    at,
    since: sensor && sensor.faults <= 1 ? at - repeatedFor : at,
    vague: isVague ?? false,
    expected,
    describe(lasted) {
      const time = duration(repeatedFor || lasted);
      if (kind === 'stuck') return `${name} has been ${quantity(variable, value)} for ${time}`;
      if (kind === 'missing') return `${name} is required, and has not come for ${time}`;
      if (kind === 'drifting') return detail;
      const cause = sensor?.shift && causeOf(sensor.shift);
      const last = expected
        ? `it read ${quantity(variable, value)} where ${expected[0]} to ${quantity(variable, expected[1])} was expected${cause ? `, and ${cause}` : ''}`
        : detail;
      return `${name} has been ${state} for ${time}: ${last}`;
    },
  };
}
