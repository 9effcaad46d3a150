import { MINUTE } from '../../time.js';
import { wallClockReader } from '../../time-zone.js';
import { Problem, quote } from './problem.js';
import { timeParser, type TimeSettings } from './time.js';
import { isMissingWord } from './values/values.js';

/** An earlier time is an uptime, or is from a clock that was never set. GPS clocks start a day before. */
export const EARLIEST_TIME = Date.UTC(1980, 0, 7);

/** A message that is received this near to its time was sent at once. It allows for a clock's error. */
const PROMPT = 10 * MINUTE;

/**
 * Reads the time in a payload. Null if there is none, or the device plainly does not know it. An hour
 * that the clocks repeat is its second passing if the message was received then, and else its first.
 */
export function deviceTimeReader(
  settings?: TimeSettings,
): (input: unknown, receivedAt?: number) => number | null | Problem {
  const parse = timeParser(settings);
  const zone = settings?.timeZone;
  const parseSecond = zone && timeParser(settings, wallClockReader(zone, 'second'));
  const parseDayFirst = timeParser({ dateOrder: 'dmy' });
  return (input, receivedAt = NaN) => {
    if (input === undefined || input === null) return null;
    const second = parseSecond ? parseSecond(input) : NaN;
    const time = Math.abs(second - receivedAt) <= PROMPT ? second : parse(input);
    if (!Number.isNaN(time)) return time < EARLIEST_TIME ? null : time;
    if (typeof input === 'string' && isMissingWord(input)) return null;
    return settings?.dateOrder || Number.isNaN(parseDayFirst(input))
      ? new Problem('bad-time', `${quote(input)} is not a time`)
      : new Problem('ambiguous', `${quote(input)} may have its day or its month first`);
  };
}
