import { DAY } from './time.js';

/** 15 minutes, in milliseconds. Zones change their offset only at multiples of it. */
const STEP = 900_000;

/** Turns a time on a zone's clocks, counted as if it were UTC, into the instant it stands for. */
export type ToInstant = (wallClock: number) => number;

export function isTimeZone(name: string): boolean {
  try {
    formatIn(name);
    return true;
  } catch {
    return false;
  }
}

/** Around a daylight-saving change, a repeated hour is read as its first, and a skipped one as the next. */
export function wallClockReader(zone: string): ToInstant {
  const format = formatIn(zone);
  const offsetAt = (instant: number): number => {
    const match = /GMT([+-])(\d+):(\d+)/.exec(format.format(instant));
    return match ? Number(`${match[1]}1`) * (Number(match[2]) * 60 + Number(match[3])) * 60_000 : 0;
  };
  let [from, until, offset] = [NaN, NaN, 0];
  return (wallClock) => {
    // Intl is slow, so an offset is reused for a day, or near a change for a quarter of an hour.
    if (!(wallClock >= from && wallClock < until)) {
      const [before, after] = [offsetAt(wallClock - 2 * DAY), offsetAt(wallClock + 2 * DAY)];
      const span = before === after ? DAY : STEP;
      from = Math.floor(wallClock / span) * span;
      until = from + span;
      const fits = (guess: number): boolean => offsetAt(wallClock - guess) === guess;
      offset = before !== after && !fits(before) && fits(after) ? after : before;
    }
    return wallClock - offset;
  };
}

function formatIn(timeZone: string): Intl.DateTimeFormat {
  return new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset' });
}
