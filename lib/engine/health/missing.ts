/** A variable that has stopped coming while its device goes on. Each is judged by its own rhythm. */
import { oncePer } from '../../collections.js';
import type { Variable } from '../../config/variables.js';
import { findingFor } from '../../model/finding.js';
import { isMissing, type Value } from '../../model/values.js';
import { hash53 } from '../../hash.js';
import { MINUTE, SECOND } from '../../time.js';
import { RHYTHM } from '../parameters/health.js';
import { duration } from './wording.js';
import { end, faultOfVariable, recordSymptom } from './faults.js';
import { allowedGap, isKnown, newRhythm, recordGap } from './rhythm.js';
import type { HealthInput, Occasional, Presence, Tracking } from './state.js';

const layoutOf = oncePer(
  (variables: readonly Variable[]) =>
    hash53(JSON.stringify(variables.map(({ name }) => name))) % 2 ** 21,
);

/** Starts afresh when the configured variables have changed, and ends the faults of those that are gone. */
export function matchVariables(tracking: Tracking, now: number): void {
  const { health, setup } = tracking;
  const layout = layoutOf(setup.variables);
  if (health.layout === layout && health.presence.length === setup.variables.length) return;
  health.layout = layout;
  health.presence = setup.variables.map(() => 'never');
  const names = setup.variables.map(({ name }) => name);
  for (const fault of health.faults)
    if (fault.variable !== null && !names.includes(fault.variable)) end(tracking, fault, now);
}

/** @param seconds For how long the device has been sending since its last reading. */
export function trackPresence(
  tracking: Tracking,
  { findings, idle }: HealthInput,
  values: readonly Value[],
  at: number,
  seconds: number,
): void {
  const { setup, health } = tracking;
  const { presence } = health;
  for (let i = 0; i < presence.length; i++) {
    if (idle?.length && idle.includes(i)) continue;
    const variable = setup.variables[i];
    // A value that could not be read did come, and a required one that did not has its finding.
    const came = !isMissing(variable, values[i]) || findingFor(findings, variable) !== null;
    let state = presence[i];
    if (state === (came ? 'always' : 'never')) continue;
    if (state === 'never') {
      state = { rhythm: newRhythm(), absentSeconds: 0 };
    } else {
      if (state === 'always') state = { rhythm: { ...health.rhythm }, absentSeconds: 0 };
      state.absentSeconds += seconds;
    }
    if (came) presence[i] = recordReturn(tracking, state);
    else presence[i] = recordAbsence(tracking, variable, state, at, seconds);
  }
}

function recordAbsence(
  tracking: Tracking,
  { name }: Variable,
  state: Occasional,
  at: number,
  seconds: number,
): Presence {
  const absence = state.absentSeconds * SECOND;
  const allowed = allowedAbsence(state);
  if (!isKnown(state.rhythm) || absence <= allowed) return state;
  // It was overdue before this reading and has no fault, so an operator has closed the incident.
  if (absence - seconds * SECOND > allowed && !faultOfVariable(tracking.health, name))
    return 'never';
  recordSymptom(tracking, {
    ...{ variable: name, kind: 'missing', at, since: at - absence, certain: true },
    describe: () => `${name} has not come for ${duration(absence)}, though the device is sending`,
  });
  return state;
}

/** Records that the variable came. It is `always` again once its rhythm is no slower than the device's. */
function recordReturn(tracking: Tracking, state: Occasional): Presence {
  const { rhythm, heardAt } = tracking.health;
  const absence = state.absentSeconds * SECOND;
  if (absence > 0) recordGap(state.rhythm, absence, heardAt ?? 0, allowedAbsence(state));
  state.absentSeconds = 0;
  const keepsUp =
    state.rhythm.longest <= rhythm.longest && state.rhythm.experience >= rhythm.experience;
  return keepsUp ? 'always' : state;
}

function allowedAbsence({ rhythm }: Occasional): number {
  return allowedGap(rhythm, RHYTHM.missingMinutes * MINUTE);
}
