import { WeirError } from '../../errors.js';
import { quote } from '../../payloads/problem.js';
import { fold } from '../../payloads/text.js';
import { Body, isLabel } from './body.js';
import { filledWidth, isBlank, isMeasured, kindOf, textOf } from './cells.js';
import type { TableRow } from './table.js';
import { isComment } from './text.js';

export interface Heading {
  /** Undefined if the file starts with its data. */
  readonly header?: TableRow;
  readonly units?: TableRow;
  /** The line of the first data row. */
  readonly dataLine: number;
  /** The number of fields in a usual row. */
  readonly width: number;
  /** Each row starts with its own name, for which the header has no field, as R writes tables. */
  readonly hasRowNames: boolean;
}

/**
 * Tells a title, the header and a row of units from the data.
 * @param head The first rows that are not blank.
 * @param headerLine The header's line, or 0, if the user has said.
 */
export function findHeading(name: string, head: readonly TableRow[], headerLine?: number): Heading {
  const rows = head.filter(({ problem }) => !problem);
  const uncommented = rows.filter(({ text }) => !isComment(text));
  const below = (line: number): TableRow[] => uncommented.filter((row) => row.line > line);
  const body = new Body(below(headerLine ?? 0));
  const { width } = body;

  const header =
    headerLine === undefined
      ? guessHeader(name, rows, body)
      : rows.find(({ line }) => line === headerLine);
  if (!header) {
    if (headerLine) throw new WeirError(`--header: line ${headerLine} of ${name} has no names.`);
    const first = headerLine === 0 ? undefined : uncommented.find((row) => body.isData(row));
    return { dataLine: first?.line ?? 1, width, hasRowNames: false };
  }

  const [second, third] = below(header.line) as (TableRow | undefined)[];
  const units = second && body.hasUnits(second) ? second : undefined;
  // Under the units, a Campbell logger says how it sampled each column.
  const isNote =
    units && third && body.hasWords(third) && !third.cells.map(kindOf).some(isMeasured);
  const lastLine = (isNote ? third : (units ?? header)).line;
  const data = below(lastLine).filter(({ cells }) => cells.length === width);
  const overflows = data.filter((row) => filledWidth(row.cells) > header.cells.length);
  const hasRowNames = overflows.length > data.length / 2;
  if (hasRowNames && (width !== header.cells.length + 1 || !areRowNames(data))) {
    throw mismatch(name, header, width);
  }
  return { header, units, dataLine: lastLine + 1, width, hasRowNames };
}

function guessHeader(name: string, rows: readonly TableRow[], body: Body): TableRow | undefined {
  if (body.isAllText) {
    return (
      rows.find((row) => !isComment(row.text) && row.cells.length === body.width) ?? rows.at(0)
    );
  }
  // Without names, pandas numbers the columns.
  if (body.width > 2 && rows[0].cells.every((cell, i) => textOf(cell) === String(i))) {
    return rows[0];
  }

  const dataAt = rows.findIndex((_, i) => rows.slice(i, i + 3).every((row) => body.isData(row)));
  const above = dataAt < 0 ? rows : rows.slice(0, dataAt);
  let best: TableRow | undefined;
  for (const [index, row] of above.entries()) {
    if (!body.fits(row) || !body.hasWords(row)) continue;
    const followsGap = index > 0 && row.line > above[index - 1].line + 1;
    if (!best || outranks(row, best, followsGap, body)) best = row;
  }
  if (best) return best;

  const misfit = above.findLast(
    (row) => namesIn(row) > 1 && !isComment(row.text) && !row.cells.map(kindOf).some(isMeasured),
  );
  if (misfit) throw mismatch(name, misfit, body.width);
  return undefined;
}

/** The header has the most names. Of equals it is the first, unless that is plainly a title. */
function outranks(row: TableRow, earlier: TableRow, followsGap: boolean, body: Body): boolean {
  const hasValues = row.cells.map(kindOf).some((kind) => kind === 'number' || kind === 'date');
  const more = namesIn(row) - Math.min(namesIn(earlier), body.width);
  // A row with some values is more likely a bad data row.
  if (hasValues) return more > 1;
  if (more !== 0 || row.text === earlier.text) return more > 0;
  if (row.cells.some(isLabel) !== earlier.cells.some(isLabel)) return row.cells.some(isLabel);
  const isTitle = isComment(earlier.text)
    ? !body.hasUnits(row)
    : /:$|^sep=/i.test(textOf(earlier.cells[0]));
  return isTitle || followsGap || namesIn(earlier) > body.width;
}

function namesIn({ cells }: TableRow): number {
  return new Set(cells.filter((cell) => !isBlank(cell)).map((cell) => fold(textOf(cell)))).size;
}

/** Told from a decimal comma that was left unquoted, which also makes a row one field longer. */
function areRowNames(rows: readonly TableRow[]): boolean {
  const names = rows.map(({ cells }) => textOf(cells[0]));
  if (new Set(names).size < names.length) return false;
  const isCounted = names.every((name, i) => Number(name) === Number(names[0]) + i);
  return isCounted || rows.every(({ text }) => text.startsWith('"'));
}

function mismatch(name: string, { line, text, cells }: TableRow, width: number): WeirError {
  return new WeirError(
    `${name}, line ${line}: the header ${quote(text)} has ${cells.length} fields, but most rows have ${width}. ` +
      'Quote any value that holds the separator, or settle it with --separator or --header.',
  );
}
