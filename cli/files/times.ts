import { WeirError } from '../../lib/errors.js';
import { parseNumber } from '../../lib/payloads/numbers.js';
import { Problem, quote } from '../../lib/payloads/problem.js';
import { timeParser, type DateOrder, type TimeSettings } from '../../lib/payloads/time.js';
import { isMissingWord } from '../../lib/payloads/values.js';
import { kindOf, textOf } from './cells.js';
import { findDateOrder, NUMERIC_DATE } from './date-order.js';
import type { Say } from './notes.js';
import type { Profile } from './survey.js';
import type { Table } from './table.js';
import { holdsInstants, holdsSerialDays, withoutMidnight } from './time-columns.js';

type Cells = readonly unknown[];

export interface Times {
  read(cells: Cells): number | null | Problem;
  /** The settings with which the times were read. */
  readonly settings: TimeSettings;
}

interface GivenSettings extends TimeSettings {
  /** Used only where the file leaves the order open. */
  readonly usualOrder?: DateOrder;
}

/** Works out how the time is written in `columns`, of which there may be none. */
export async function timesIn(
  table: Table,
  columns: readonly Profile[],
  given: GivenSettings,
  say: Say,
): Promise<Times> {
  const none = { read: () => null, settings: { timeZone: given.timeZone } };
  const [first] = columns;
  if (columns.length === 0 || first.kind === 'missing') return none;

  const spell = speller(columns);
  if (!spell && first.kind === 'text') {
    throw new WeirError(
      `${table.name}: ${quote(first.texts[0])} in column "${first.name}" is not a time that can be read. Write times in ISO 8601, name another column with --time, or leave this one out with --ignore.`,
    );
  }
  if (!spell) {
    say(`Column "${first.name}" has no dates, so the rows are taken in order, without times.`);
    return none;
  }

  const needsOrder = first.texts.some((text) => NUMERIC_DATE.test(text));
  const dateOrder =
    given.dateOrder ??
    (needsOrder ? await findDateOrder(table, spell, given.usualOrder) : undefined);
  const settings = { timeZone: given.timeZone, dateOrder };
  const isZoned =
    (first.kind === 'number' && columns.length === 1 && holdsInstants(first)) ||
    ZONED.test(spell(firstCells(columns)));
  const remarks = [
    ...(holdsSerialDays(first) ? ["a spreadsheet's count of days"] : []),
    ...(needsOrder ? [dateOrder === 'dmy' ? 'day first' : 'month first'] : []),
    ...(isZoned ? [] : [given.timeZone ? `in ${given.timeZone}` : 'taken as UTC; see --time-zone']),
  ];
  say(
    `Time: ${columns.map(({ name }) => name).join(', ')}${remarks.length > 0 ? ` (${remarks.join(', ')})` : ''}.`,
  );

  const parse = timeParser(settings);
  return {
    settings,
    read(cells) {
      const text = spell(cells);
      const time = parse(text);
      if (time < UNSET_CLOCK && /^[\d.]+$/.test(text)) return null;
      if (!Number.isNaN(time)) return time;
      const written = columns.map(({ index }) => textOf(cells[index]));
      const isAbsent =
        written.some(isMissingWord) && written.every((part) => kindOf(part) !== 'text');
      return isAbsent
        ? null
        : new Problem('bad-time', `${quote(written.join(' ').trim())} is not a time`);
    },
  };
}

/** A smaller epoch comes from a clock that was never set, and does not mean 1970. */
const UNSET_CLOCK = Date.UTC(1973, 0);
const ZONED = /:\d\d(\.\d+)? ?(z|[a-z]{3,4}|[+-]\d\d(:?\d\d)?)$/i;

function firstCells(columns: readonly Profile[]): Cells {
  const cells: unknown[] = [];
  for (const column of columns) cells[column.index] = column.cells[0];
  return cells;
}

/** Writes a row's time as one text for the parser. Undefined if the columns hold no dates. */
function speller(columns: readonly Profile[]): ((cells: Cells) => string) | undefined {
  const [first] = columns;
  const { index } = first;
  const isSplit = columns.length >= 3 && first.kind === 'number' && first.texts[0].length <= 6;
  if (columns.length > 1) {
    const clockDigits = Math.max(...columns[columns.length - 1].texts.map((text) => text.length));
    return (cells) => {
      const texts = columns.map((column) => textOf(cells[column.index]));
      if (texts.includes('')) return '';
      const day = isSplit ? spellDay(texts.splice(0, 3)) : withoutMidnight(texts.splice(0, 1)[0]);
      return `${day} ${spellClock(texts, clockDigits)}`;
    };
  }
  if (first.kind === 'date') return (cells) => textOf(cells[index]);
  if (first.texts.every((text) => PACKED_HOUR.test(text)))
    return (cells) => textOf(cells[index]).replace(PACKED_HOUR, '$&00');
  if (holdsInstants(first)) return (cells) => spellEpoch(textOf(cells[index]));
  return holdsSerialDays(first) ? (cells) => spellSerialDay(textOf(cells[index])) : undefined;
}

/** A table of floats writes the hour 7 as 7.0. */
function wholeNumber(text: string): string {
  return text.replace(/^(\d+)[.,]0+$/, '$1').padStart(2, '0');
}

function spellDay(parts: readonly string[]): string {
  const [year, month, day] = parts.map(wholeNumber);
  return year.length === 2
    ? `${Number(year) < 69 ? 20 : 19}${year}-${month}-${day}`
    : `${year}-${month}-${day}`;
}

/** @param digits The length of the longest value: loggers write 09:30 as 930, and 00:05 as 5. */
function spellClock(parts: readonly string[], digits: number): string {
  const isPacked = parts.length === 1 && digits > 2 && /^\d+$/.test(parts[0]);
  return isPacked ? parts[0].padStart(digits > 4 ? 6 : 4, '0') : parts.map(wholeNumber).join(':');
}

/** 2024013118, as weather services write an hour. As an epoch it would be in the 2030s. */
const PACKED_HOUR = /^(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d[0-2]\d$/;

/** A spreadsheet may have given an epoch a decimal comma. */
function spellEpoch(text: string): string {
  return /^\d+$/.test(text) || Number.isNaN(parseNumber(text)) ? text : String(parseNumber(text));
}

const DAYS_BEFORE_1970 = 25_569;

function spellSerialDay(text: string): string {
  const seconds = Math.round((parseNumber(text.replace(',', '.')) - DAYS_BEFORE_1970) * 86_400);
  const date = new Date(seconds * 1000);
  return Number.isNaN(date.getTime()) ? text : date.toISOString().slice(0, -1);
}
