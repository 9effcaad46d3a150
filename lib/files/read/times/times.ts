import { WeirError } from '../../../errors.js';
import { Problem, quote } from '../../../payloads/problem.js';
import { timeParser, type DateOrder, type TimeSettings } from '../../../payloads/time.js';
import { isMissingWord } from '../../../payloads/values/values.js';
import { kindOf, textOf } from '../table/cells.js';
import { findDateOrder, NUMERIC_DATE } from './date-order.js';
import type { Notify } from '../notes.js';
import type { ColumnProfile } from '../columns/profile.js';
import type { Cells, Table } from '../table/table.js';
import { holdsSerialDays } from './time-columns.js';
import { timeTextReader } from './time-text.js';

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
  columns: readonly ColumnProfile[],
  given: GivenSettings,
  notify: Notify,
): Promise<Times> {
  const none = { read: () => null, settings: { timeZone: given.timeZone } };
  const [first] = columns;
  if (columns.length === 0 || first.kind === 'missing') return none;

  const timeText = timeTextReader(columns);
  if (!timeText && first.kind === 'text') {
    throw new WeirError(
      `${table.name}: ${quote(first.texts[0])} in column "${first.name}" is not a time that can be read. Write times in ISO 8601, name another column with --time, or leave this one out with --ignore.`,
    );
  }
  if (!timeText) {
    notify(`Column "${first.name}" has no dates, so the rows are taken in order, without times.`);
    return none;
  }

  const needsOrder = first.texts.some((text) => NUMERIC_DATE.test(text));
  const dateOrder =
    given.dateOrder ??
    (needsOrder ? await findDateOrder(table, timeText, given.usualOrder) : undefined);
  const settings = { timeZone: given.timeZone, dateOrder };
  notify(
    describe(columns, timeText, { ...settings, dateOrder: needsOrder ? dateOrder : undefined }),
  );
  return { settings, read: reader(columns, timeText, settings) };
}

type TimeTextReader = (cells: Cells) => string;

/** A smaller epoch comes from a clock that was never set, and does not mean 1970. */
const UNSET_CLOCK = Date.UTC(1973, 0);

function reader(
  columns: readonly ColumnProfile[],
  timeText: TimeTextReader,
  settings: TimeSettings,
): Times['read'] {
  const parse = timeParser(settings);
  return (cells) => {
    const text = timeText(cells);
    const time = parse(text);
    if (time < UNSET_CLOCK && /^[\d.]+$/.test(text)) return null;
    if (!Number.isNaN(time)) return time;
    const written = columns.map(({ index }) => textOf(cells[index]));
    if (written.some(isMissingWord) && written.every((part) => kindOf(part) !== 'text')) {
      return null;
    }
    return new Problem('bad-time', `${quote(written.join(' ').trim())} is not a time`);
  };
}

function describe(
  columns: readonly ColumnProfile[],
  timeText: TimeTextReader,
  { timeZone, dateOrder }: TimeSettings,
): string {
  const example: unknown[] = [];
  for (const { index, cells } of columns) example[index] = cells[0];
  // If the example reads differently in two zones, it names no zone of its own.
  const [here, elsewhere] = ['UTC', 'Asia/Tokyo'].map((timeZone) =>
    timeParser({ timeZone, dateOrder })(timeText(example)),
  );
  const remarks = [
    holdsSerialDays(columns[0]) && "a spreadsheet's count of days",
    dateOrder && (dateOrder === 'dmy' ? 'day first' : 'month first'),
    here > elsewhere && (timeZone ? `in ${timeZone}` : 'taken as UTC; see --time-zone'),
  ].filter(Boolean);
  const names = columns.map(({ name }) => name).join(', ');
  return remarks.length > 0 ? `Time: ${names} (${remarks.join(', ')}).` : `Time: ${names}.`;
}
