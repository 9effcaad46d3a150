import { isMost } from '../../../../collections.js';
import { USUAL_KEYS } from '../../../payloads/samples/fields.js';
import { fullYear, parseTime } from '../../../payloads/time.js';
import { parseNumber } from '../../../payloads/values/numbers.js';
import { fold } from '../../../../text.js';
import type { ColumnProfile as Column } from '../columns/profile.js';
import { textOf } from '../table/cells.js';
import type { Cells } from '../table/table.js';

const DAY_PARTS = [/^(year|yr|yyyy|yy)$/, /^(month|mon|mo|mm)$/, /^(day|dy|dd)$/];
const CLOCK_PARTS = [/^(hour|hr|hh)$/, /^(minute|min|mn|mi|mm)$/, /^(second|sec|ss)$/];
const TIME_LIKE_NAME = /(?<!up|run|life)time|date|datum|epoch|unix|^(ts|t|dt)$|[_ ](at|ts)$/;
/** 10.05.17 is also a date, and 930 a number, so these are times of day only beside a day. */
const BARE_CLOCK = /^([01]?\d|2[0-4])?(\.?[0-5]?\d){0,2}$/;
/** 2024013118, as weather services write an hour. As an epoch it would be in the 2030s. */
const PACKED_HOUR = /^(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d[0-2]\d$/;
/** A spreadsheet or a database writes a day as its first moment. */
const MIDNIGHT = /[T ](00?:00(:00(\.0+)?)?Z?|12:00(:00)? ?AM)$/i;
const DAYS_BEFORE_1970 = 25_569;

const nameOf = ({ name }: Column): string => fold(name).replace(/ ?[([].*[)\]]$/, '');
const numberIn = (text: string): number => parseNumber(text.replace(/^(\d+),(\d+)$/, '$1.$2'));

/** The columns that together give the time, in the order in which a time is written. */
export function findTimeColumns(columns: readonly Column[]): Column[] {
  const usual = USUAL_KEYS.time.flatMap((key) =>
    columns.filter((column) => nameOf(column) === key),
  );
  const ranked = [...new Set([...usual, ...columns])];
  // Beside dates, numbers that are mostly small count from midnight, and are no clock that was set late.
  const mayBeUnset = !columns.some(({ kind }) => kind === 'date');
  const dated = ranked.filter(
    (column) =>
      column.kind === 'date' ||
      (TIME_LIKE_NAME.test(nameOf(column)) && holdsInstants(column, mayBeUnset)),
  );
  // `MM` is the month and `mm` the minute, in that order.
  const dayParts = partsIn(columns, DAY_PARTS);
  const isBareClock = (column: Column): boolean =>
    nameOf(column) === 'time' &&
    isMost(column.texts, (text) => BARE_CLOCK.test(text)) &&
    (dayParts.length === 3 || dated.some((other) => other !== column && isDayOnly(other)));
  const clock = ranked.find((column) => column.kind === 'clock' || isBareClock(column));
  const rest = columns.filter((column) => dayParts.length < 3 || !dayParts.includes(column));
  const hours = clock ? [clock] : partsIn(rest.toReversed(), CLOCK_PARTS);

  const days = dated.filter((column) => column !== clock);
  const whole = days.find((column) => !isDayOnly(column));
  if (whole) return [whole];
  if (days.length > 0) return [days[0], ...hours];
  if (dayParts.length === 3) return [...dayParts, ...hours];
  const isNamed = (column: Column): boolean =>
    /^time(stamp)?$/.test(nameOf(column)) ||
    (/date/.test(nameOf(column)) && holdsSerialDays(column));
  return ranked.filter(isNamed).slice(0, 1);
}

/** The column of each part, up to the first that is absent. */
function partsIn(columns: readonly Column[], [part, ...rest]: RegExp[]): Column[] {
  const column = columns.find((each) => each.kind !== 'missing' && part?.test(nameOf(each)));
  return column ? [column, ...partsIn(columns, rest)] : [];
}

/** Whether a column's numbers are epochs or dates such as 20240131, and not elapsed times. */
function holdsInstants({ kind, texts }: Column, mayBeUnset = true): boolean {
  const years = texts.map((text) => new Date(parseTime(parseNumber(text))).getUTCFullYear());
  // A clock may count from zero for long before it is set.
  const set = years.filter((year) => !(mayBeUnset && year < 1973));
  return kind === 'number' && isMost(set, (year) => year >= 1980 && year < 2200);
}

/** Whether a column has spreadsheet serial dates, from 1995 to 2050. Whole numbers need a date's name. */
export function holdsSerialDays(column: Column): boolean {
  const numbers =
    column.kind === 'number' ? column.texts.map(numberIn).filter(Number.isFinite) : [0];
  const isNamed = /date/.test(nameOf(column)) || !numbers.every(Number.isInteger);
  return isNamed && numbers.every((days) => days > 34_700 && days < 54_790);
}

function isDayOnly({ kind, texts }: Column): boolean {
  if (kind === 'number') return isMost(texts, (text) => text.length === 8);
  return !texts.some((text) => /\d[:t]\d|\d \d\d?\.\d/i.test(text.replace(MIDNIGHT, '')));
}

/** Writes a row's time as one text for the parser. Undefined if the columns hold no dates. */
export function timeTextReader(columns: readonly Column[]): ((cells: Cells) => string) | undefined {
  const [first] = columns;
  if (columns.length > 1) return partsReader(columns);
  const textIn = (cells: Cells): string => textOf(cells[first.index]);
  if (first.kind === 'date') return textIn;
  if (isMost(first.texts, (text) => PACKED_HOUR.test(text))) return (cells) => `${textIn(cells)}00`;
  // A spreadsheet may have given an epoch a decimal comma, or marks between its thousands.
  const plain = (text: string): string => (/\D/.test(text) ? `${parseNumber(text) || text}` : text);
  if (holdsInstants(first)) return (cells) => plain(textIn(cells));
  if (!holdsSerialDays(first)) return undefined;
  return (cells) => {
    const seconds = Math.round((numberIn(textIn(cells)) - DAYS_BEFORE_1970) * 86_400);
    return new Date(seconds * 1000).toJSON()?.slice(0, -1) ?? textIn(cells);
  };
}

function partsReader(columns: readonly Column[]): (cells: Cells) => string {
  const isSplit = columns.length >= 3 && /^\d{1,4}([.,]0+)?$/.test(columns[0].texts[0]);
  // Loggers write 09:30 as 930, and 00:05 as 5, so the longest says how many digits there are.
  const clocks = columns.length === (isSplit ? 4 : 2) ? columns[columns.length - 1].texts : [];
  const digits = [6, 4].find((n) =>
    clocks.some((text) => /^\d+$/.test(text) && text.length >= n - 1),
  );
  return (cells) => {
    // A table of floats writes the hour 7 as 7.0.
    const parts = columns.map(({ index }) => textOf(cells[index]).replace(/^(\d+)[.,]0+$/, '$1'));
    if (parts.includes('')) return '';
    const [year, ...rest] = parts.splice(0, isSplit ? 3 : 1);
    const day = isSplit
      ? [year.length > 2 ? year : fullYear(Number(year)), ...rest].join('-')
      : year;
    const clock = parts.map((part) => part.padStart(digits ?? 2, '0')).join(':');
    return `${day.replace(MIDNIGHT, '')} ${clock}`;
  };
}
