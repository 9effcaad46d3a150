import { groupOf } from '../../config/groups.js';
import { alarmsFirst, type Acknowledgement, type Incident } from '../../model/incident.js';
import { SECOND } from '../../time.js';
import { closeAlarm, openAlarms } from '../rules/watch.js';
import { trackClock } from './clock.js';
import { duration } from './wording.js';
import { end, faultOfDevice, incidentOf, recordGood, recordSymptom } from './faults.js';
import { matchVariables, trackPresence } from './missing.js';
import { longestGap } from './rhythm.js';
import { recordHeard } from './silence.js';
import type { DeviceHealth, HealthInput, HealthSetup, Tracking } from './state.js';
import { trackValues } from './values.js';

/**
 * Records one judged reading, or one message that could not be read, in its device's health.
 * @returns The incidents that it opened and closed. Those that it closed have a `closedAt`.
 */
export function trackReading(
  setup: HealthSetup,
  health: DeviceHealth,
  input: HealthInput,
): Incident[] {
  const { device, receivedAt, values } = input;
  const tracking: Tracking = { setup, health, changes: [] };
  const seconds = secondsSending(health, receivedAt);
  health.device = device;
  if (values) health.group = groupOf(setup, input)?.name ?? null;
  recordHeard(tracking, receivedAt);
  if (!values) {
    recordUnreadable(tracking, input);
    return tracking.changes;
  }

  const at = trackClock(tracking, input);
  // A backlog says how the sensors were, and not how they are.
  if (input.late) return tracking.changes;
  const unreadable = faultOfDevice(health, 'unreadable');
  if (unreadable) recordGood(tracking, unreadable, receivedAt);
  matchVariables(tracking, at);
  trackPresence(tracking, input, values, at, seconds);
  trackValues(tracking, input, values, at);
  return tracking.changes;
}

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

/** The whole seconds since the device was last heard, leaving out a silence, in which no variable is missed. */
function secondsSending({ heardAt, rhythm }: DeviceHealth, receivedAt: number): number {
  if (heardAt === null || receivedAt <= heardAt) return 0;
  const seconds = Math.floor(receivedAt / SECOND) - Math.floor(heardAt / SECOND);
  return rhythm.experience === 0
    ? seconds
    : Math.min(seconds, Math.ceil(longestGap(rhythm) / SECOND));
}

function recordUnreadable(tracking: Tracking, { device, receivedAt, detail }: HealthInput): void {
  const cause = detail ? `: ${detail}` : '';
  recordSymptom(tracking, {
    ...{ variable: null, kind: 'unreadable', at: receivedAt },
    describe: (lasted) => `${device} has sent unreadable messages for ${duration(lasted)}${cause}`,
  });
}
