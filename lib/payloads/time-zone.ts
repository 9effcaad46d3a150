import { DAY } from '../time.js';

/** Every zone changes its offset on a quarter of an hour. */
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

/** An hour that the clocks repeat is taken as its first passing, and one they skip as the next. */
export function wallClockReader(zone: string): ToInstant {
  const format = formatIn(zone);
  const offsetAt = (instant: number): number => {
    const match = /GMT([+-])(\d+):(\d+)/.exec(format.format(instant));
    return match ? Number(`${match[1]}1`) * (Number(match[2]) * 60 + Number(match[3])) * 60_000 : 0;
  };
  let step = NaN;
  let offset = 0;
  return (wallClock) => {
    // Intl is slow, and one reading mostly follows another closely.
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
