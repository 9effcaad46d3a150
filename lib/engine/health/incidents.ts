/** A device's open incidents, both faults and alarms, and what an operator can do to them. */
import { alarmsFirst, type Acknowledgement, type Incident } from '../../model/incident.js';
import { closeAlarm, openAlarms } from '../rules/watch.js';
import { end, incidentOf } from './faults.js';
import type { DeviceHealth } from './state.js';

export function openIncidents(health: DeviceHealth): Incident[] {
  return [...openAlarms(health).map(({ incident }) => incident), ...openFaults(health)];
}

/** The open incidents that are no alarms. */
export function openFaults(health: DeviceHealth): Incident[] {
  return health.faults.flatMap((fault) => incidentOf(health, fault) ?? []);
}

/** Such as "warm (critical), door (info)", with the gravest first. Empty if none is open. */
export function alarmsInWords(health: DeviceHealth): string {
  const alarms = openAlarms(health)
    .map(({ incident }) => incident)
    .sort(alarmsFirst);
  return alarms.map(({ rule, severity }) => `${rule} (${severity})`).join(', ');
}

/** @returns The incident, unless it is not open or has been acknowledged already. */
export function acknowledge(
  health: DeviceHealth,
  id: string,
  acknowledged: Acknowledgement,
): Incident[] {
  const all = [...health.faults, ...openAlarms(health).map(({ alarm }) => alarm)];
  const report = all.find((each) => each.report?.id === id)?.report;
  if (!report || report.acknowledged) return [];
  Object.assign(report, { acknowledged });
  return openIncidents(health).filter((incident) => incident.id === id);
}

/**
 * Closes the open incidents that an operator has chosen, and returns them. A silent device
 * and a missing variable are not expected again until they have come. Any other fault that goes on
 * opens a new incident.
 */
export function closeIncidents(
  health: DeviceHealth,
  now: number,
  isChosen: (incident: Incident) => boolean,
): Incident[] {
  const changes = openAlarms(health)
    .filter(({ incident }) => isChosen(incident))
    .flatMap(({ alarm }) => closeAlarm(health, alarm, now));
  for (const fault of health.faults) {
    const incident = incidentOf(health, fault);
    if (incident && isChosen(incident)) end({ health, changes }, fault, now);
  }
  return changes;
}
