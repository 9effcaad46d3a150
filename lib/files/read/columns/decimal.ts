import { holdsNumbers } from '../../../domain/values.js';
import { WeirError } from '../../../errors.js';
import {
  decimalMarksOf,
  splitQuantity,
  type DecimalMark,
} from '../../../payloads/values/numbers.js';
import { quote } from '../../../payloads/problem.js';
import type { Binding } from './bindings.js';
import { textOf } from '../table/cells.js';
import type { Notify } from '../notes.js';
import type { ColumnProfile } from './profile.js';
import { preview, type Table } from '../table/table.js';

export interface VariableSource extends Binding {
  readonly decimal: DecimalMark | undefined;
}

/**
 * Adds its column's decimal mark to each binding.
 * @param given The mark that `--decimal` gave.
 */
export async function withDecimalMarks(
  table: Table,
  bindings: readonly Binding[],
  given: DecimalMark | undefined,
  notify: Notify,
): Promise<VariableSource[]> {
  if (given) return bindings.map((binding) => ({ ...binding, decimal: given }));
  const numeric = bindings.flatMap(({ variable, column }) =>
    holdsNumbers(variable) && column ? [column] : [],
  );
  const marks = await findDecimalMarks(table, numeric);
  for (const [column, mark] of marks) {
    if (mark === ',') notify('Numbers have a decimal comma.');
    else if (column.texts.some((text) => AMBIGUOUS[','].test(text))) {
      notify('Commas in numbers mark thousands.');
    }
  }
  return bindings.map((binding) => ({
    ...binding,
    decimal: binding.column && marks.get(binding.column),
  }));
}

/** Numbers in which the mark may stand for decimals or for thousands. */
const AMBIGUOUS = { ',': /^-?[1-9]\d{0,2},\d{3}$/, '.': /^-?[1-9]\d{0,2}\.\d{3}$/ };

/**
 * The decimal mark of each column of numbers. `12,5` shows it and `1,234` does not, so a column
 * that shows none takes that of the others, or that of a later row.
 */
async function findDecimalMarks(
  table: Table,
  columns: readonly ColumnProfile[],
): Promise<Map<ColumnProfile, DecimalMark | undefined>> {
  const written = ({ cells }: ColumnProfile): unknown[] =>
    cells.filter((cell) => typeof cell !== 'number');
  const marks = new Map(columns.map((column) => [column, likelierMark(written(column))]));
  let shared = likelierMark(columns.flatMap(written));
  for (const column of columns.filter((column) => !marks.get(column))) {
    const ambiguous = ambiguousValue(column, table, shared);
    if (ambiguous) shared ??= await markFurtherDown(table, columns);
    if (ambiguous && ambiguousValue(column, table, shared)) {
      throw new WeirError(
        `${table.name}: ${quote(ambiguous)} in column "${column.name}" may have a decimal mark or a mark between thousands. Settle it with --decimal point or --decimal comma.`,
      );
    }
  }
  return new Map(
    columns.map((column) => [column, marks.get(column) ?? shared ?? ownMark(column, table)]),
  );
}

function markShownBy(cell: unknown): DecimalMark | undefined {
  const text = textOf(cell);
  const marks = decimalMarksOf(splitQuantity(text)?.number ?? text);
  return marks.length === 1 ? marks[0] : undefined;
}

function likelierMark(cells: readonly unknown[]): DecimalMark | undefined {
  const marks = cells.map(markShownBy).filter((mark) => mark !== undefined);
  if (marks.length === 0) return undefined;
  const commas = marks.filter((mark) => mark === ',').length;
  // One mistyped 1,5 must not cause the values around it, such as 21.500, to be read as thousands.
  const points = cells.filter((cell) => AMBIGUOUS['.'].test(textOf(cell))).length;
  return commas > marks.length / 2 && commas > points / 20 ? ',' : '.';
}

/** 987 beside 1,012 suggests thousands. Where commas separate the fields too, that settles it. */
function ownMark(column: ColumnProfile, { separator }: Table): DecimalMark | undefined {
  return separator === ',' && hasHundreds(column) ? '.' : undefined;
}

function hasHundreds({ texts }: ColumnProfile): boolean {
  return texts.some((text) => /^-?\d{3}$/.test(text));
}

/** A value that could be read with either mark, in a column that shows no mark of its own. */
function ambiguousValue(
  column: ColumnProfile,
  table: Table,
  shared: DecimalMark | undefined,
): string | undefined {
  const [withComma, withPoint] = [AMBIGUOUS[','], AMBIGUOUS['.']].map((pattern) =>
    column.texts.find((text) => pattern.test(text)),
  );
  if (shared) return shared === ',' && hasHundreds(column) ? withComma : undefined;
  if (withComma) return ownMark(column, table) ? undefined : withComma;
  return table.separator === ';' && hasHundreds(column) ? withPoint : undefined;
}

async function markFurtherDown(
  table: Table,
  columns: readonly ColumnProfile[],
): Promise<DecimalMark | undefined> {
  for await (const batch of preview(table.rows)) {
    for (const { cells, problem } of batch) {
      const mark = problem ? undefined : likelierMark(columns.map(({ index }) => cells[index]));
      if (mark) return mark;
    }
  }
  return undefined;
}
