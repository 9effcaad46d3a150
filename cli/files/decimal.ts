import { WeirError } from '../../lib/errors.js';
import { decimalMarksOf, splitQuantity, type DecimalMark } from '../../lib/payloads/numbers.js';
import { quote } from '../../lib/payloads/problem.js';
import { textOf } from './cells.js';
import type { Profile } from './survey.js';
import { preview, type Table } from './table.js';

/**
 * The decimal mark of each column of numbers. `12,5` shows it and `1,234` does not, so a column
 * that shows none takes that of the others, or that of a later row.
 */
export async function findDecimalMarks(
  table: Table,
  columns: readonly Profile[],
): Promise<Map<Profile, DecimalMark | undefined>> {
  const written = (column: Profile): unknown[] =>
    column.cells.filter((cell) => typeof cell !== 'number');
  const own = new Map(columns.map((column) => [column, likelierMark(written(column))]));
  let shared = likelierMark(columns.flatMap(written));
  const doubt = shared ? undefined : columns.find((column) => isInDoubt(column, table));
  if (doubt) shared = await markFurtherDown(table, columns);
  // Where commas separate the fields they do not also mark decimals.
  if (doubt && table.separator === ',') shared ??= '.';
  if (doubt && !shared) {
    const example = doubt.texts.find((text) => /[.,]/.test(text));
    throw new WeirError(
      `${table.name}: ${quote(example)} in column "${doubt.name}" may have a decimal mark or a mark between thousands. Settle it with --decimal point or --decimal comma.`,
    );
  }
  return new Map(columns.map((column) => [column, own.get(column) ?? shared]));
}

function markShownBy(cell: unknown): DecimalMark | undefined {
  const text = textOf(cell);
  const marks = decimalMarksOf(splitQuantity(text)?.number ?? text);
  return marks.length === 1 ? marks[0] : undefined;
}

function likelierMark(cells: readonly unknown[]): DecimalMark | undefined {
  const marks = cells.map(markShownBy).filter((mark) => mark !== undefined);
  if (marks.length === 0) return undefined;
  return marks.filter((mark) => mark === ',').length > marks.length / 2 ? ',' : '.';
}

/** A point is a decimal mark, unless semicolons and values such as 987 beside 1.012 say otherwise. */
function isInDoubt({ texts }: Profile, { separator }: Table): boolean {
  const has = (pattern: RegExp): boolean => texts.some((text) => pattern.test(text));
  return has(/\d,\d{3}/) || (separator === ';' && has(/\d\.\d{3}/) && has(/^-?\d{3}$/));
}

async function markFurtherDown(
  table: Table,
  columns: readonly Profile[],
): Promise<DecimalMark | undefined> {
  for await (const batch of preview(table.entries)) {
    for (const { cells, problem } of batch) {
      const mark = problem ? undefined : likelierMark(columns.map(({ index }) => cells[index]));
      if (mark) return mark;
    }
  }
  return undefined;
}
