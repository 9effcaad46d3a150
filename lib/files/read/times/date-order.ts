import { WeirError } from '../../../errors.js';
import { quote } from '../../../payloads/problem.js';
import { parseTime, timeParser, type DateOrder } from '../../../payloads/time.js';
import { DAY } from '../../../time.js';
import { preview, type Cells, type Table } from '../table/table.js';

const ORDERS = ['dmy', 'mdy'] as const;

/** A date whose day and month are both numbers, before the year. */
export const NUMERIC_DATE = /^(?:\p{L}+\.?,? )?\d\d?[-/.]\d\d?[-/.]\d\d/u;

/**
 * Finds whether the day or the month comes first, from a date that is valid in only one order.
 * Failing that, it picks the order in which consecutive rows are always less than a day apart.
 * @param textOf Gives a row's date, with its time of day.
 * @param fallback The configuration's order, which the file itself overrules.
 */
export async function findDateOrder(
  table: Table,
  textOf: (cells: Cells) => string,
  fallback?: DateOrder,
): Promise<DateOrder> {
  const parsers = ORDERS.map((dateOrder) => timeParser({ dateOrder }));
  const longestSteps = [0, 0];
  let previous: number[] | undefined;
  let example: { line: number; text: string } | undefined;
  for await (const batch of preview(table.rows)) {
    for (const { line, cells, problem } of batch) {
      const text = problem ? '' : textOf(cells);
      const times = parsers.map((parse) => parse(text));
      const possible = ORDERS.filter((_, i) => !Number.isNaN(times[i]));
      if (possible.length === 1) return possible[0];
      if (possible.length === 0) continue;
      if (Number.isNaN(parseTime(text))) example ??= { line, text };
      for (const [i, time] of previous?.entries() ?? []) {
        longestSteps[i] = Math.max(longestSteps[i], Math.abs(times[i] - time));
      }
      previous = times;
    }
  }
  if (fallback || !example) return fallback ?? 'dmy';
  const continuous = ORDERS.filter((_, i) => longestSteps[i] < DAY);
  if (continuous.length === 1) return continuous[0];
  throw new WeirError(
    `${table.name}, line ${example.line}: ${quote(example.text)} may have its day or its month first, and no other row settles it. Pass --date-order dmy or --date-order mdy.`,
  );
}
