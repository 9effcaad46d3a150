import { tzOffset } from '@date-fns/tz/tzOffset';
import { DAY, MINUTE } from './time.js';

/** Turns a time on a zone's clocks, counted as if it were UTC, into the instant it stands for. */
export type ToInstant = (wallClock: number) => number;

export function isTimeZone(name: string): boolean {
  // `tzOffset` is no test: it finds a fixed offset in any text, such as `Berlin +01:00`.
  try {
    new Intl.DateTimeFormat('en-US', { timeZone: name });
    return true;
  } catch {
    return false;
  }
}

/** Around a daylight-saving change, a repeated hour is read as the given passing, and a skipped one as the next. */
export function wallClockReader(zone: string, passing: 'first' | 'second' = 'first'): ToInstant {
  const offsetAt = (instant: number): number =>
    Math.round(tzOffset(zone, new Date(instant)) * MINUTE);
  let [day, before, after] = [NaN, 0, 0];
  return (wallClock) => {
    // An offset takes far longer to look up than a time to parse, so those around a day are kept.
    if (Math.floor(wallClock / DAY) !== day) {
      day = Math.floor(wallClock / DAY);
      [before, after] = [offsetAt((day - 1) * DAY), offsetAt((day + 2) * DAY)];
    }
    const fits = (offset: number): boolean => offsetAt(wallClock - offset) === offset;
    const isAfter = before !== after && fits(after) && (passing === 'second' || !fits(before));
    return wallClock - (isAfter ? after : before);
  };
}
