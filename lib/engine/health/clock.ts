/**
 * Finds a device whose times are far from when its messages arrive, as those of a stopped or reversed
 * clock soon are. A backlog is old too, but it catches up, or has live readings in between.
 */
import { iso, MINUTE } from '../../time.js';
import { CLOCK } from '../parameters/health.js';
import { duration } from './wording.js';
import { end, faultOfDevice, recordGood, recordSymptom } from './faults.js';
import type { Fault, HealthInput, Tracking } from './state.js';

/** @returns When the reading was taken: by the device's clock, unless that is not to be believed. */
export function trackClock(tracking: Tracking, input: HealthInput): number {
  const { time, receivedAt, history } = input;
  const fault = faultOfDevice(tracking.health, 'clock');
  const lag = receivedAt - (time ?? receivedAt);
  const isAhead = -lag > CLOCK.aheadMinutes * MINUTE;
  const isBehind =
    lag > CLOCK.behindMinutes * MINUTE && lag > CLOCK.behindIntervals * (history?.interval ?? 0);

  if (time === null || !(isAhead || isBehind)) {
    if (fault?.report) recordGood(tracking, fault, receivedAt);
    else if (fault) end(tracking, fault, receivedAt);
    return time ?? receivedAt;
  }

  const recorded = recordWrongTime(tracking, fault, time, receivedAt);
  return isAhead || recorded.report ? receivedAt : time;
}

function recordWrongTime(
  tracking: Tracking,
  fault: Fault | undefined,
  time: number,
  receivedAt: number,
): Fault {
  const lag = receivedAt - time;
  const elapsed = receivedAt - (fault?.startedAt ?? receivedAt);
  const isCatchingUp =
    fault?.report === null && lag > 0 && fault.lag - lag > CLOCK.catchingUp * elapsed;
  if (isCatchingUp) end(tracking, fault, receivedAt);
  const first = !fault || isCatchingUp ? null : fault.startedAt - fault.lag;
  const recorded = recordSymptom(tracking, {
    variable: null,
    kind: 'clock',
    at: receivedAt,
    describe: () => `${tracking.health.device}'s clock ${wordsFor(time, lag, first)}`,
  });
  if (first === null) recorded.lag = lag;
  return recorded;
}

/** @param first The first of the wrong times. */
function wordsFor(time: number, lag: number, first: number | null): string {
  if (time === first) return `has stopped at ${iso(time)}`;
  const off = `${duration(Math.abs(lag))} ${lag > 0 ? 'behind' : 'ahead'}`;
  return first !== null && time < first ? `has run backwards, and is ${off}` : `is ${off}`;
}
