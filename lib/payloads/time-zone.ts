import { DAY } from '../time.js';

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
  let step = NaN;
  let offset = 0;
  return (wallClock) => {
    // Intl is slow, so the offset is reused while times stay in the same quarter of an hour.
    if (Math.floor(wallClock / STEP) !== step) {
      step = Math.floor(wallClock / STEP);
      const nearby = [offsetAt(wallClock - DAY), offsetAt(wallClock + DAY)];
      offset = nearby.find((guess) => offsetAt(wallClock - guess) === guess) ?? nearby[0];
    }
    return wallClock - offset;
  };
}

function formatIn(timeZone: string): Intl.DateTimeFormat {
  return new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset' });
}
