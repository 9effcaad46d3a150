/** A model's findings come later than the checks', so they make faults of their own, beside any that the checks have. */
import { isFault, TAUGHT } from '../../model/finding.js';
import type { Incident } from '../../model/incident.js';
import type { Judged } from '../taught/judge.js';
import { faultOfVariable, recordGood, recordSymptom } from './faults.js';
import type { DeviceHealth, HealthSetup } from './state.js';
import { duration } from './wording.js';

/** What a model made of each of some values, in time order. */
export interface TaughtValues {
  readonly variable: string;
  readonly times: readonly number[];
  /** Why it is bad. Absent for a good one. */
  readonly details: readonly (string | undefined)[];
}

/** Leaves out the values that show a fault to the checks, which have an incident of their own. */
export function taughtValues({ column, first, end, revisions }: Judged): TaughtValues {
  const [times, details]: [number[], (string | undefined)[]] = [[], []];
  for (let i = first, next = 0; i < end; i++) {
    const time = column.times[i];
    if (revisions[next]?.last < time) next++;
    if (isFault(column.findings[i])) continue;
    times.push(time);
    details.push(revisions[next]?.first <= time ? revisions[next].finding?.detail : undefined);
  }
  return { variable: column.name, times, details };
}

/** @returns The incidents that opened and closed. */
export function trackTaught(
  setup: HealthSetup,
  health: DeviceHealth,
  { variable, times, details }: TaughtValues,
): Incident[] {
  const tracking = { setup, health, changes: [] };
  times.forEach((at, i) => {
    const detail = details[i];
    if (detail === undefined) {
      const fault = faultOfVariable(health, variable, TAUGHT);
      if (fault) recordGood(tracking, fault, at);
    } else {
      const describe = (lasted: number): string => `For ${duration(lasted)}, ${detail}`;
      recordSymptom(tracking, { variable, kind: TAUGHT, at, describe });
    }
  });
  return tracking.changes;
}
