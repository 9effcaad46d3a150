import { groupOf } from '../../config/groups.js';
import type { Incident } from '../../model/incident.js';
import { SECOND } from '../../time.js';
import { trackClock } from './clock.js';
import { duration } from './wording.js';
import { faultOfDevice, recordGood, recordSymptom } from './faults.js';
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
