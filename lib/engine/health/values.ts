/** Turns the findings on a variable's values into its fault. Their quality is ignored, since settings change it. */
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

/** The kind of incident for each reason. `outlier` has none, since real events are outliers too. */
const KINDS: Readonly<Record<string, IncidentKind | undefined>> = {
  range: 'range',
  implausible: 'range',
  sender: 'range',
  flatline: 'stuck',
  stuck: 'stuck',
  required: 'missing',
  unreadable: 'unreadable',
  shifted: 'shifted',
  counter: 'shifted',
  'device-fault': 'shifted',
  spike: 'noisy',
  noisy: 'noisy',
  drifting: 'drifting',
  taught: 'taught',
};

export function reasonsOf(kind: IncidentKind): string[] {
  return Object.keys(KINDS).filter((reason) => KINDS[reason] === kind);
}

/** Reasons that show a fault, and leave its kind to any other. */
const VAGUE = new Set(['spike', 'device-fault']);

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
    const kind = finding && kindOf(finding);
    if (kind) {
      const sensor = sensorOf(history?.sensors, i, sensorKey(variable));
      recordSymptom(tracking, symptomOf(variable, kind, finding, sensor, at));
      continue;
    }
    const fault = faultOfVariable(health, variable.name);
    // No learned check has seen a value that is idle, or that a rule has withheld.
    const isUnchecked = idle?.includes(i) || (finding && isBad(finding));
    if (fault && !isUnchecked && !isMissing(variable, values[i])) recordGood(tracking, fault, at);
  }
}

function kindOf({ reason, quality }: Finding): IncidentKind | undefined {
  // A value that its sender calls suspect is no fault. One that it calls bad is.
  return reason === 'sender' && quality === 'suspect' ? undefined : KINDS[reason];
}

function symptomOf(
  variable: Variable,
  kind: IncidentKind,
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
    vague: VAGUE.has(reason),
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
      return `${name} has been ${STATES[reason] ?? kind} for ${time}: ${last}`;
    },
  };
}

/** How a sentence puts each reason, where the name of its kind would not do. */
const STATES: Readonly<Record<string, string | undefined>> = {
  range: 'out of range',
  implausible: 'out of range',
  sender: 'marked bad by its sender',
  shifted: 'away from its usual level',
  counter: 'miscounting',
  'device-fault': 'in doubt',
  spike: 'spiking',
};
