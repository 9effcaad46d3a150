/** Cuts time into the intervals of a table, by the clocks of a zone. */
import { UsageError } from '../errors.js';
import { isTimeZone, wallClockReader } from '../time-zone.js';
import { DAY, HOUR, parseDuration } from '../time.js';

/** A Monday, so that intervals of `7d` are calendar weeks. */
const ORIGIN = Date.UTC(2000, 0, 3);
const MEAN_MONTH = 30.44 * DAY;

export interface Intervals {
  /** About how long each is. */
  readonly length: number;
  /** The start of the interval that has this time, and of each later one. */
  startsFrom(time: number): Generator<number, never>;
}

/** @param every Such as `10m`, `1h`, `1d`, `3mo` or `1y`. @throws UsageError */
export function intervalsOf(every: string, zone = 'UTC'): Intervals {
  if (!isTimeZone(zone))
    throw new UsageError(`"${zone}" is no time zone. Give one such as Europe/Berlin.`);
  const [, amount, unit] = /^(\d{1,3})(mo|y)$/.exec(every) ?? [];
  const months = Number(amount) * (unit === 'y' ? 12 : 1);
  const length = months * MEAN_MONTH || parseDuration(every);
  if (!length)
    throw new UsageError(`"${every}" is no interval. Give one such as 10m, 1h, 1d, 1mo or 1y.`);

  const toInstant = wallClockReader(zone);
  const onClock = (n: number): number =>
    months ? Date.UTC(2000, n * months) : ORIGIN + n * length;
  // An hour is an hour, so a day on which the clocks go back has 25. Longer intervals stretch to fit the day.
  const followsClock = months > 0 || (length > HOUR && (length % DAY === 0 || DAY % length === 0));
  return {
    length,
    *startsFrom(time) {
      const offset = toInstant(time) - time;
      const startOf = (n: number): number =>
        followsClock ? toInstant(onClock(n)) : onClock(n) + offset;
      let n = Math.floor((time - ORIGIN - offset) / length) + 2;
      while (startOf(n) > time) n--;
      // The clocks can skip a whole interval.
      for (; ; n++) if (startOf(n + 1) > startOf(n)) yield startOf(n);
    },
  };
}
