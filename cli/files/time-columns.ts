import { USUAL_KEYS } from '../../lib/payloads/fields.js';
import { parseNumber } from '../../lib/payloads/numbers.js';
import { fold } from '../../lib/payloads/text.js';
import { parseTime } from '../../lib/payloads/time.js';
import { splitName } from './grid.js';
import type { Profile } from './survey.js';

const PARTS = [
  /^(year|yr|yyyy|yy)$/,
  /^(month|mon|mo|mm)$/,
  /^(day|dy|dd)$/,
  /^(hour|hr|hh)$/,
  /^(minute|min|mn|mi|mm)$/,
  /^(second|sec|ss)$/,
];
const TIME_NAME = /^(time|timestamp)$/;
const TIME_LIKE_NAME = /time|date|epoch|unix|^(ts|t|dt)$|[_ ](at|ts)$/;

/** The columns that together give the time, in the order in which a time is written. */
export function findTimeColumns(columns: readonly Profile[]): Profile[] {
  const usual = (column: Profile): number => {
    const rank = (USUAL_KEYS.time as readonly string[]).indexOf(nameOf(column));
    return rank < 0 ? USUAL_KEYS.time.length : rank;
  };
  const ranked = columns.toSorted((a, b) => usual(a) - usual(b));
  const clock = ranked.find(({ kind }) => kind === 'clock');
  const parts = PARTS.reduce<(Profile | undefined)[]>(
    (found, pattern) => [
      ...found,
      columns.find(
        (column) =>
          pattern.test(nameOf(column)) && column.kind !== 'missing' && !found.includes(column),
      ),
    ],
    [],
  );
  const hours = clock ? [clock] : leading(parts.slice(3));

  const instants = ranked.filter(
    (column) =>
      column.kind === 'date' || (TIME_LIKE_NAME.test(nameOf(column)) && holdsInstants(column)),
  );
  const whole = instants.find((column) => !isDayOnly(column));
  if (whole) return [whole];
  if (instants.length > 0) return [instants[0], ...hours];
  if (leading(parts).length >= 3) return [...leading(parts).slice(0, 3), ...hours];
  const named = ranked.find(
    (column) =>
      TIME_NAME.test(nameOf(column)) || (/date/.test(nameOf(column)) && holdsSerialDays(column)),
  );
  return named ? [named] : [];
}

function nameOf({ name }: Profile): string {
  return fold(splitName(name).base);
}

function leading(parts: readonly (Profile | undefined)[]): Profile[] {
  const gap = parts.indexOf(undefined);
  return parts.slice(0, gap < 0 ? undefined : gap).filter((part) => part !== undefined);
}

function mostly({ texts }: Profile, test: (text: string) => boolean): boolean {
  return texts.filter(test).length > texts.length / 2;
}

const [EARLIEST, LATEST] = [Date.UTC(1980, 0), Date.UTC(2200, 0)];

/** Numbers that are epochs or packed dates, and no count from a start. */
export function holdsInstants(column: Profile): boolean {
  return (
    column.kind === 'number' &&
    mostly(column, (text) => {
      const time = parseTime(parseNumber(text));
      return time >= EARLIEST && time < LATEST;
    })
  );
}

/** A spreadsheet's count of days, for dates from 1995 to 2050. Whole seconds can be as large. */
export function holdsSerialDays(column: Profile): boolean {
  const numbers = column.texts.map((text) => parseNumber(text, text.includes(',') ? ',' : '.'));
  const isNamed = /date/.test(nameOf(column));
  return (
    column.kind === 'number' &&
    numbers.every((days) => days > 34_700 && days < 54_790) &&
    (isNamed || !numbers.every(Number.isInteger))
  );
}

function isDayOnly(column: Profile): boolean {
  if (column.kind === 'number') return mostly(column, (text) => text.length === 8);
  return column.texts.every((text) => !/\d[:t]\d|\d \d\d?\.\d/i.test(withoutMidnight(text)));
}

/** A spreadsheet or a database writes a day as its first moment. */
export function withoutMidnight(date: string): string {
  return date.replace(/[T ](00?:00(:00(\.0+)?)?Z?|12:00(:00)? ?AM)$/i, '');
}
