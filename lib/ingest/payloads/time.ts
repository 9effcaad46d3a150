import { wallClockReader, type ToInstant } from '../../time-zone.js';

export type DateOrder = 'dmy' | 'mdy';

export interface TimeSettings {
  /** The IANA zone of times that name none. Default: UTC. */
  readonly timeZone?: string;
  /** Settles a date such as 03/04/2024, which is otherwise refused. */
  readonly dateOrder?: DateOrder;
}

/** Gives milliseconds since 1970, or NaN for what is not a time. */
export type TimeParser = (input: unknown) => number;

/** @param local Places the times that name no zone, where one zone does not say it all. */
export function timeParser(
  { timeZone, dateOrder }: TimeSettings = {},
  local: ToInstant = timeZone === undefined ? asUtc : wallClockReader(timeZone),
): TimeParser {
  return (input) => {
    if (typeof input === 'number') return fromNumber(input, local);
    if (typeof input !== 'string' || input.length > LONGEST) return NaN;
    if (ISO.test(input)) {
      const second = input.length > 20 ? parseFloat(input.slice(17)) : pairAt(input, 17);
      const year = pairAt(input, 0) * 100 + pairAt(input, 2);
      const day = dayOf(year, pairAt(input, 5), pairAt(input, 8));
      const wallClock = day + clockOf(pairAt(input, 11), pairAt(input, 14), second);
      return input[input.length - 1] === 'Z' ? wallClock : inZone(wallClock, undefined, local);
    }
    const text = input.trim();
    return NUMERIC.test(text) ? fromNumber(Number(text), local) : fromText(text, dateOrder, local);
  };
}

/** Reads ISO 8601, the usual spellings of dates, and epoch seconds to nanoseconds. */
export const parseTime = timeParser();

/** The most characters in a time. */
const LONGEST = 80;
const ISO = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d+)?Z?$/;
const NUMERIC = /^\d+(\.\d+)?(e\+?\d+)?$/i;
/** 20240131, with or without hours, minutes and seconds. As an epoch it would be in the 1970s. */
const PACKED = /^((?:19|20)\d\d)(\d\d)(\d\d)(?:(\d\d)(\d\d)(\d\d)?)?$/;

/** The number in two digits. This is much faster than capturing them. */
function pairAt(text: string, index: number): number {
  return (text.charCodeAt(index) & 15) * 10 + (text.charCodeAt(index + 1) & 15);
}

function asUtc(wallClock: number): number {
  return wallClock;
}

/** Reads an epoch in the largest unit, from seconds to nanoseconds, that puts it before 2286. */
function fromNumber(value: number, local: ToInstant): number {
  const packed = PACKED.exec(String(value));
  if (packed) {
    const [year, month, day, hour, minute, second] = packed.slice(1).map((part) => +(part ?? 0));
    const wallClock = dayOf(year, month, day) + clockOf(hour, minute, second);
    if (!Number.isNaN(wallClock)) return local(wallClock);
  }
  if (!(value >= 0 && value < 1e19)) return NaN;
  if (value < 1e10) return Math.round(value * 1e3);
  return Math.round(value < 1e13 ? value : value < 1e16 ? value / 1e3 : value / 1e6);
}

const MONTHS =
  'january february march april may june july august september october november december'.split(
    ' ',
  );
const WEEKDAY = /^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? /;
const DATES = [
  /^(?<year>\d{4})[-/.年] ?(?<month>\d\d?|[a-z]{3,9})[-/.月] ?(?<day>\d\d?)日?/,
  /^(?<year>\d{4})(?<month>\d\d)(?<day>\d\d)/,
  /^(?<first>\d\d?)(?<mark>[-/.])(?<second>\d\d?)\k<mark>(?<year>\d{4}|\d\d)(?!\d)/,
  /^(?<day>\d\d?)(?:st|nd|rd|th|\.)?[-/ ]?(?<month>[a-z]{3,9})[.,]?[-/ ]?(?<year>\d{4}|\d\d)(?!\d)/,
  /^(?<month>[a-z]{3,9})\.?[- ](?<day>\d\d?)(?:st|nd|rd|th)?,?[- ](?<year>\d{4})/,
];
/** C's `ctime` and the `date` command put the year last. */
const YEAR_LAST = /^([a-z]{3} \d\d?) (\d\d:.*) (\d{4})$/;
const CLOCK =
  /^(?:(?:t|,? at |,? |[_:-])(?<hour>\d\d?)(?:[:.h-]?(?<minute>\d\d)(?:[:.-]?(?<second>\d\d(?:[.,]\d+)?))?)?(?: ?(?<half>[ap])(?:\.?m\.?|(?![a-z])))?)? ?(?<zone>[a-z]{1,4}|(?:utc|gmt)? ?[+-]\d\d?(?::?\d\d)?(?: [a-z]{3,4})?)?(?: \(.*\)|\[.*\])?$/;

type Parts = Partial<Record<string, string>>;

function fromText(input: string, order: DateOrder | undefined, local: ToInstant): number {
  const text = input
    .toLowerCase()
    .replace(/\s+/g, ' ')
    .replace(WEEKDAY, '')
    .replace(YEAR_LAST, '$1 $3 $2');
  for (const pattern of DATES) {
    const date = pattern.exec(text);
    const clock: Parts | undefined = date
      ? CLOCK.exec(text.slice(date[0].length))?.groups
      : undefined;
    if (date?.groups && clock) {
      return inZone(readDate(date.groups, order) + readClock(clock), clock.zone, local);
    }
  }
  return NaN;
}

function readDate(parts: Parts, order: DateOrder | undefined): number {
  const written = Number(parts.year);
  const year = parts.year?.length === 4 ? written : fullYear(written);
  if (parts.month !== undefined) return dayOf(year, monthNumber(parts.month), Number(parts.day));

  const [first, second] = [Number(parts.first), Number(parts.second)];
  // Countries that write dates with dots put the day first.
  const plainlyDayFirst = first > 12 || first === second || parts.mark === '.';
  const settled = order ?? (second > 12 ? 'mdy' : plainlyDayFirst ? 'dmy' : undefined);
  if (!settled) return NaN;
  return settled === 'dmy' ? dayOf(year, second, first) : dayOf(year, first, second);
}

/** POSIX's rule for a year of two digits: 68 is 2068, and 69 is 1969. */
export function fullYear(twoDigits: number): number {
  return twoDigits + (twoDigits < 69 ? 2000 : 1900);
}

function monthNumber(text: string): number {
  return Number(text) || MONTHS.findIndex((month) => month.startsWith(text)) + 1;
}

function readClock({ hour = '0', minute = '0', second = '0', half }: Parts): number {
  if (half && Number(hour) > 12) return NaN;
  const hours = half ? (Number(hour) % 12) + (half === 'p' ? 12 : 0) : Number(hour);
  return clockOf(hours, Number(minute), Number(second.replace(',', '.')));
}

/** Hours ahead of UTC. Abbreviations that several zones share, such as CST and IST, are refused. */
const ZONES = new Map(
  Object.entries({
    ...{ z: 0, ut: 0, utc: 0, gmt: 0, wet: 0, west: 1, cet: 1, cest: 2, eet: 2, eest: 3 },
    ...{ est: -5, edt: -4, mst: -7, mdt: -6, pst: -8, pdt: -7, jst: 9, aest: 10, aedt: 11 },
    ...{ cdt: -5, akst: -9, akdt: -8, hst: -10, hdt: -9, sast: 2, awst: 8, nzst: 12, nzdt: 13 },
  }),
);

function inZone(wallClock: number, zone: string | undefined, local: ToInstant): number {
  if (Number.isNaN(wallClock)) return NaN;
  if (zone === undefined) return local(wallClock);
  const offset = /([+-])(\d\d?):?(\d\d)?(?!\d)/.exec(zone);
  if (!offset) return wallClock - (ZONES.get(zone) ?? NaN) * 3_600_000;
  return wallClock - Number(`${offset[1]}1`) * clockOf(+offset[2], +(offset[3] ?? 0), 0);
}

function dayOf(year: number, month: number, day: number): number {
  const start = Date.UTC(year, month - 1, day);
  const exists = day >= 1 && (day <= 28 || start < Date.UTC(year, month, 1));
  return year >= 1000 && month >= 1 && month <= 12 && exists ? start : NaN;
}

/** Allows a leap second, and 24:00 for the end of a day. */
function clockOf(hour: number, minute: number, second: number): number {
  const exists = hour === 24 ? minute + second === 0 : hour < 24 && minute < 60 && second < 61;
  return exists ? (hour * 60 + minute) * 60_000 + Math.round(second * 1000) : NaN;
}
