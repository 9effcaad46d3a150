import { groupBy } from '../../../../collections.js';
import { WeirError } from '../../../../errors.js';
import { Problem, quote } from '../../../payloads/problem.js';
import { parseTime, timeParser, type DateOrder } from '../../../payloads/time.js';
import { isMissingWord } from '../../../payloads/values/values.js';
import { DAY } from '../../../../time.js';
import { memoised } from '../columns/names.js';
import type { Roles } from '../columns/roles.js';
import type { Context } from '../options.js';
import { kindOf, textOf } from '../table/cells.js';
import type { Cells, Table, TableRow } from '../table/table.js';
import { holdsSerialDays, timeTextReader } from './time-columns.js';
import { changingZone, zoneInHeader, zoneInRemarks, zoneNamed } from './zones.js';

export interface Times {
  /** @param series Whose row it is. If rows are read in order, it tells the two passings of a repeated hour apart. */
  readonly read: (cells: Cells, series?: unknown) => number | null | Problem;
  readonly dateOrder?: DateOrder;
  readonly isNewestFirst?: boolean;
}

const ORDERS = ['dmy', 'mdy'] as const;
/** A date whose day and month are both numbers, before the year. */
const NUMERIC_DATE = /^(?:\p{L}+\.?,? )?\d\d?[-/.]\d\d?[-/.]\d\d/u;
const DATE_FORMAT = /\b(dd?)\W+mm?\W+yy|\bmm?\W+dd?\W+yy/i;
/** A smaller epoch comes from a clock that was never set, and does not mean 1970. */
const UNSET_CLOCK = Date.UTC(1973, 0);
/** The share of steps that must go one way. The rest allows for repeated rows and a clock that is put back. */
const STEADY = 0.9;

/** Works out how a table's times are written, if it has any, from a sample of its rows. */
export async function timesIn(
  table: Table,
  roles: Roles,
  sample: TableRow[],
  context: Context,
): Promise<Times> {
  const { options, config, notify } = context;
  const columns = roles.time;
  const [first] = columns;
  if (columns.length === 0 || first.kind === 'missing') return { read: () => null };
  const asWritten = timeTextReader(columns);
  if (!asWritten && first.kind === 'text') {
    throw new WeirError(
      `${table.name}: ${quote(first.texts[0])} in column "${first.name}" is not a time that can be read. Write times in ISO 8601, name another column with --time, or leave this one out with --ignore.`,
    );
  }
  if (!asWritten) {
    notify(`Column "${first.name}" has no dates, so the rows are taken in order, without times.`);
    return { read: () => null };
  }

  const isNumeric = first.texts.some((text) => NUMERIC_DATE.test(text));
  const isYearFirst =
    isNumeric && !options.dateOrder && startWithYear(sample.map(({ cells }) => asWritten(cells)));
  const timeText = isYearFirst ? (cells: Cells) => `20${asWritten(cells)}` : asWritten;
  const needsOrder = isNumeric && !isYearFirst;
  const format = DATE_FORMAT.exec([first.written, first.unit, table.heading].join());
  const statedOrder = format ? ORDERS[format[1] ? 0 : 1] : undefined;
  let { dateOrder } = options;
  if (needsOrder)
    dateOrder ??= await findDateOrder(table, timeText, statedOrder, config?.payload.dateOrder);

  // The flag overrules a header, and a header the configuration and a column of zones.
  const remarked = roles.zone ? undefined : zoneInRemarks(table.heading);
  const stated = zoneInHeader(columns) ?? table.layout?.zone ?? remarked;
  const given =
    options.timeZone ?? (zoneNamed(stated ?? '') ? undefined : config?.payload.timeZone);
  const usualZone = given ? changingZone(given) : zoneNamed(stated ?? 'UTC');
  const zoneColumn = stated ? undefined : roles.zone;
  const zoneOf = memoised((cell) => {
    const name = textOf(cell);
    const zone =
      zoneNamed(table.layout?.zones?.[name] ?? name) ?? (given || !name ? usualZone : undefined);
    if (zone) return zone;
    throw new WeirError(
      `${table.name}: ${quote(name || stated)} is not one zone. Name it with --time-zone.`,
    );
  });
  let [direction, isLocal] = [1, false];
  let [zoneCell, rowSeries]: unknown[] = [];
  const parse = timeParser({ dateOrder }, (wallClock) => {
    isLocal = true;
    return zoneOf(zoneCell ?? '')(wallClock, rowSeries, direction);
  });
  const read: Times['read'] = (cells, series) => {
    zoneCell = zoneColumn && cells[zoneColumn.index];
    rowSeries = series;
    const text = timeText(cells);
    const time = parse(text);
    if (time < UNSET_CLOCK && /^[\d.]+$/.test(text)) return null;
    if (!Number.isNaN(time)) return time;
    const parts = columns.map(({ index }) => textOf(cells[index]));
    if (parts.some(isMissingWord) && parts.every((part) => kindOf(part) !== 'text')) return null;
    return new Problem('bad-time', `${quote(parts.join(' ').trim())} is not a time`);
  };

  const devices = groupBy(sample, ({ cells }) => roles.device && cells[roles.device.index]);
  const steps = [...devices.values()].flatMap((rows) => stepsOf(timesOf(rows, { read })));
  const isNewestFirst = isSteady(steps.filter(Boolean), -1);
  if (isNewestFirst) direction = -1;
  const zoneName = zoneColumn ? `the zone in ${zoneColumn.name}` : (given ?? stated);
  const remarks = [
    holdsSerialDays(first) && "a spreadsheet's count of days",
    isYearFirst && 'year first',
    needsOrder && (dateOrder === 'dmy' ? 'day first' : 'month first'),
    isLocal && (zoneName ? `in ${zoneName}` : 'taken as UTC; see --time-zone'),
    isNewestFirst && 'newest first, and put in order',
  ].filter(Boolean);
  const names = columns.map(({ name }) => name).join(', ');
  notify(remarks.length > 0 ? `Time: ${names} (${remarks.join(', ')}).` : `Time: ${names}.`);
  return { read, dateOrder, isNewestFirst };
}

export function timesOf(rows: readonly TableRow[], { read }: Times): number[] {
  return rows.map(({ cells }) => read(cells)).filter((time) => typeof time === 'number');
}

export function goOneWay(times: readonly number[]): boolean {
  return [1, -1].some((sign) => isSteady(stepsOf(times), sign));
}

function stepsOf(times: readonly number[]): number[] {
  return times.slice(1).map((time, i) => time - times[i]);
}

function isSteady(steps: readonly number[], sign: number): boolean {
  const agreeing = steps.filter((step) => step * sign > 0);
  return agreeing.length >= Math.max(2, Math.floor(STEADY * steps.length));
}

/** Whether 24/07/26 23:30 and 24/07/27 00:00 are neighbours, and not a year apart. */
function startWithYear(texts: readonly string[]): boolean {
  const spanOf = (times: number[]): number => Math.max(...times) - Math.min(...times);
  const span = spanOf(texts.map((text) => parseTime(`20${text}`)));
  const dayFirst = texts.map(timeParser({ dateOrder: 'dmy' }));
  return new Set(dayFirst).size >= 20 && 100 * span < spanOf(dayFirst);
}

/**
 * Finds whether the day or the month comes first, from a date that is valid in only one order.
 * Failing that, it picks the order in which consecutive rows are always less than a day apart.
 * @param stated The header's order. It comes after those, since some programs write it whatever their locale.
 */
async function findDateOrder(
  table: Table,
  timeText: (cells: Cells) => string,
  stated?: DateOrder,
  configured?: DateOrder,
): Promise<DateOrder> {
  const parsers = ORDERS.map((dateOrder) => timeParser({ dateOrder }));
  const continuous = new Set(ORDERS);
  let [previous, example]: [number[], string] = [[], ''];
  for await (const batch of table.rows('preview')) {
    for (const { line, cells, problem } of batch) {
      const text = problem ? '' : timeText(cells);
      const times = parsers.map((parse) => parse(text));
      const possible = ORDERS.filter((_, i) => !Number.isNaN(times[i]));
      if (possible.length === 1) return possible[0];
      if (possible.length === 0) continue;
      if (!example && Number.isNaN(parseTime(text))) example = `line ${line}: ${quote(text)}`;
      ORDERS.forEach(
        (order, i) => Math.abs(times[i] - previous[i]) >= DAY && continuous.delete(order),
      );
      previous = times;
    }
  }
  const shown = continuous.size === 1 ? [...continuous][0] : undefined;
  const order = stated ? (shown ?? stated) : (configured ?? shown);
  if (order || !example) return order ?? 'dmy';
  throw new WeirError(
    `${table.name}, ${example} may have its day or its month first, and no other row settles it. Pass --date-order dmy or --date-order mdy.`,
  );
}
