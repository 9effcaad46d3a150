/** What rules remember of a variable: its last value, for devices that send one at a time, and its past, for `rate`. */
import type { Variable } from '../../config/variables.js';
import { clamp } from '../../maths/numbers.js';
import type { Recalled, Trail } from '../../model/history.js';
import { holdsNumbers } from '../../config/kinds.js';

/** A number stands in for this many of its longest recent gaps, once it has come `KNOWN_TIMES` times. */
const FRESH_GAPS = 3;
const KNOWN_TIMES = 5;
/** Each shorter gap leaves this share of the longest. */
const GAP_DECAY = 0.9;
/** It takes up to this many readings to show that a device has changed how it sends. */
const MOST_COMPANY = 8;
/** A rate keeps about this many points, so it is exact for a device that sends no more in its time. */
const TRAIL_POINTS = 128;
/** Points that it no longer needs are dropped this many at a time. */
const OUTDATED_POINTS = 16;

export function newRecalled(key: number): Recalled {
  return {
    key,
    value: null,
    standing: 0,
    reason: null,
    time: 0,
    gap: 0,
    times: 0,
    company: 0,
    wasInLast: false,
    idleAt: null,
    trails: [],
  };
}

/**
 * Whether the last value stands in for one that a reading lacks. It does not for a variable that
 * usually comes in every reading: that is missing. A state holds until another is sent.
 */
export function standsIn(recalled: Recalled, variable: Variable, time: number): boolean {
  if (recalled.times === 0 || recalled.company > 0) return false;
  const canAge = holdsNumbers(variable) && recalled.times >= KNOWN_TIMES && recalled.gap > 0;
  return !canAge || time - recalled.time <= FRESH_GAPS * recalled.gap;
}

/** Records that the variable came. @param isAlone Whether its reading had no other. */
export function recordSent(recalled: Recalled, time: number, isAlone: boolean): void {
  if (recalled.times++ > 0) {
    const change = recalled.wasInLast && !isAlone ? 1 : -1;
    recalled.company = clamp(recalled.company + change, -MOST_COMPANY, MOST_COMPANY);
    recalled.gap = Math.max(time - recalled.time, GAP_DECAY * recalled.gap);
  }
  recalled.time = time;
}

/** The change in `over`, measured from the latest value that is at least that old. NaN until there is one. */
export function rateOf(
  { type }: Variable,
  { over, times, values }: Trail,
  value: number,
  time: number,
): number {
  if (times.length === 0 || times[0] > time - over) return NaN;
  let from = 0;
  while (from + 1 < times.length && times[from + 1] <= time - over) from++;
  let change = value - values[from];
  if (type === 'angle') change -= 360 * Math.round(change / 360);
  // A counter that falls has started again.
  return type === 'counter' && change < 0 ? NaN : change * (over / (time - times[from]));
}

export function extendTrail({ over, times, values }: Trail, value: number, time: number): void {
  // The device's clock has been set back.
  if (times.length > 0 && time < times[0]) times.length = values.length = 0;
  if (times.length > 0 && time - times[times.length - 1] < over / TRAIL_POINTS) return;
  times.push(time);
  values.push(value);
  if (times.length <= OUTDATED_POINTS || times[OUTDATED_POINTS] > time - over) return;
  times.splice(0, OUTDATED_POINTS);
  values.splice(0, OUTDATED_POINTS);
}
