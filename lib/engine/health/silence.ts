/** A device that has stopped sending. This goes by when messages arrive, whatever times they hold. */
import type { Incident } from '../../model/incident.js';
import { MINUTE } from '../../time.js';
import { RHYTHM } from '../parameters/health.js';
import { duration, minuteOf } from './wording.js';
import { end, faultOfDevice, recordSymptom } from './faults.js';
import { allowedGap, recordGap } from './rhythm.js';
import type { DeviceHealth, HealthSetup, Tracking } from './state.js';

/** When the device will be overdue. Null if it has never been heard, is never expected, or has been declared silent already. */
export function silentAt(setup: HealthSetup, health: DeviceHealth): number | null {
  const { heardAt, overdue } = health;
  if (heardAt === null || overdue) return null;
  const group = setup.groups?.find(({ name }) => name === health.group);
  const minutes = group?.health?.silentMinutes ?? setup.weir?.health?.silentMinutes;
  if (minutes === false) return null;
  return heardAt + (minutes ? Math.ceil(minutes * MINUTE) : learnedSilence(health));
}

/** Opens a `silent` incident if the device is overdue at `now`, and returns what it opened. */
export function declareSilent(setup: HealthSetup, health: DeviceHealth, now: number): Incident[] {
  const { device, heardAt } = health;
  if (heardAt === null || now < (silentAt(setup, health) ?? Infinity)) return [];
  const tracking: Tracking = { setup, health, changes: [] };
  health.overdue = true;
  recordSymptom(tracking, {
    ...{ variable: null, kind: 'silent', at: now, since: heardAt, certain: true },
    describe: () => `${device} has sent nothing since ${minuteOf(heardAt)} UTC`,
  });
  return tracking.changes;
}

/** Records that a message has arrived. Any message ends a silence, even one that was received before it was declared. */
export function recordHeard(tracking: Tracking, receivedAt: number): void {
  const { health } = tracking;
  const gap = receivedAt - (health.heardAt ?? receivedAt);
  if (health.heardAt !== null && gap <= 0) return;
  if (gap > 0) recordGap(health.rhythm, gap, receivedAt, learnedSilence(health));
  health.heardAt = receivedAt;
  if (!health.overdue) return;

  health.overdue = false;
  const fault = faultOfDevice(health, 'silent');
  if (!fault?.report) return;
  fault.report = { ...fault.report, detail: `${health.device} sent nothing for ${duration(gap)}` };
  end(tracking, fault, receivedAt);
}

function learnedSilence({ rhythm }: DeviceHealth): number {
  return allowedGap(rhythm, RHYTHM.silentMinutes * MINUTE);
}
