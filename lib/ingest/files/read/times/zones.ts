import { isMost } from '../../../../collections.js';
import { parseTime } from '../../../payloads/time.js';
import { isTimeZone, wallClockReader } from '../../../../time-zone.js';
import { HOUR, MINUTE } from '../../../../time.js';
import type { ColumnProfile } from '../columns/profile.js';
import { looseName } from '../table/column-names.js';

/**
 * Turns a time on a zone's clocks into an instant.
 * @param series Rows with the same series are one sensor's. Their order settles an hour that the clocks repeat.
 * @param direction 1 if the times rise, and -1 if they fall.
 */
export type Zone = (wallClock: number, series: unknown, direction: number) => number;

/** What may be a zone in a column's name: `Date Time, GMT-04:00`, `time PST` or `Time (Europe/Oslo)`. */
const IN_NAME =
  /(GMT|UTC) ?[+\-−]\d\d?(:?\d\d)?|[A-Z]\w+\/[A-Z][\w/]+|(?<![a-zA-Z])([A-Z]{3,4}|utc|gmt)(?![a-zA-Z]| ?\d)/g;
/** The same in lower case, as in `datetime_pst`. */
const SUFFIX = /_[a-z]{1,3}[sde]t$/;
const upper = (text: string): string => text.toUpperCase();
const STATEMENT = /^\W*(?:time[ _]?zone|tz|utc[ _]offset|(?:all )?times? (?:are|is|in))\b(.*)/i;
/** Abbreviations that mean several zones, and pairs such as EST/EDT, which do not say when the clocks change. */
const AMBIGUOUS = /^([ABCGIS]ST|ADT|\w{2,3}T\/\w{2,3}T)$/;
/** A row may be this much out of order without being taken for the second passing of an hour. */
const JITTER = 2 * MINUTE;

/** Undefined unless the text is an offset, an abbreviation with one meaning, or a zone such as Europe/Oslo. */
export function zoneNamed(text: string): Zone | undefined {
  const offset = -parseTime(`1970-01-01 00:00:00 ${text.replace('−', '-') || '?'}`);
  if (/^[ap]m?$/i.test(text)) return undefined;
  if (!Number.isNaN(offset)) return (wallClock) => wallClock - offset;
  return text.includes('/') && isTimeZone(text) ? changingZone(text) : undefined;
}

/** A zone whose clocks may go back. An hour's second passing starts where a series' times step back. */
export function changingZone(name: string): Zone {
  const [earlyOf, lateOf] = [wallClockReader(name), wallClockReader(name, 'second')];
  const latest = new Map<unknown, { time: number; step: number }>();
  return (wallClock, series, direction) => {
    const [early, late] = [earlyOf(wallClock), lateOf(wallClock)];
    const [first, second] = direction < 0 ? [late, early] : [early, late];
    const last = latest.get(series) ?? { time: NaN, step: 0 };
    const ahead = direction * (first - last.time);
    // In hourly rows the repeated hour shows only as the same time twice.
    const isPassed = ahead === 0 ? last.step >= HOUR : ahead < -JITTER && ahead > -2 * HOUR;
    const time = isPassed ? second : first;
    if (series !== undefined) latest.set(series, { time, step: Math.abs(time - last.time) });
    return time;
  };
}

function isZone(text: string): boolean {
  return AMBIGUOUS.test(text) || zoneNamed(text) !== undefined;
}

/** The zone that the header gives for these columns. It may be one that `zoneNamed` cannot settle. */
export function zoneInHeader(columns: readonly ColumnProfile[]): string | undefined {
  return columns
    .map(({ written, name, unit }) => `${(written ?? name).replace(SUFFIX, upper)} ${unit}`)
    .flatMap((text) => text.match(IN_NAME) ?? [])
    .find(isZone);
}

/** The zone in a line such as `Time zone: UTC-05:00`. */
export function zoneInRemarks(lines: readonly string[] = []): string | undefined {
  const statements = lines.flatMap((line) => STATEMENT.exec(line)?.[1] ?? []);
  const zones = new Set(statements.map((text) => text.match(IN_NAME)?.find(isZone)));
  zones.delete(undefined);
  return zones.size === 1 ? [...zones][0] : undefined;
}

export function findZoneColumn(columns: readonly ColumnProfile[]): ColumnProfile | undefined {
  const names = /^(tz(cd|name)?|(time)?zone|(utc|gmt|tz)offset)$/;
  // In a column that is just called `zone`, West and Z are parts of a building.
  const isPlainly = (text: string): boolean => !/^(z|west|wet)$/i.test(text) && isZone(text);
  return columns.find(
    ({ name, texts }) => names.test(looseName(name)) && isMost([...new Set(texts)], isPlainly),
  );
}
