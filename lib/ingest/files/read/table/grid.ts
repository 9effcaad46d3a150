import { range } from '../../../../collections.js';
import { counted } from '../../../../model/wording.js';
import { WeirError } from '../../../../errors.js';
import { Problem } from '../../../payloads/problem.js';
import { unguardFormula } from '../../write/columns.js';
import type { Pass } from '../input/bytes.js';
import { isComment, LEADING_COMMENTS } from '../input/text.js';
import type { KnownLayout } from '../known-layouts.js';
import type { Context } from '../options.js';
import { filledWidth, isBlank, isMeasured, startsWithDigit, SUMMARY, textOf } from './cells.js';
import { columnsNamed } from './column-names.js';
import { findHeader, widthOf, type Header } from './header.js';
import { EmptyFileError, firstOf, refuseWide, textOfRow, withColumns } from './table.js';
import type { Column, Table, TableRow } from './table.js';

const HEAD_ROWS = 200;

/** Finds the table in a grid of cells, from a delimited file or a sheet. */
export async function gridTable(grid: Omit<Table, 'columns'>, context: Context): Promise<Table> {
  const { options, config, notify } = context;
  const start = await firstOf(grid.rows('preview'), LEADING_COMMENTS + (options.header ?? 0));
  const comments = start.findIndex((row) => !isComment(textOfRow(row)));
  const head = start
    .filter(({ cells }) => !cells.every(isBlank))
    .slice(0, HEAD_ROWS + Math.max(comments, options.header ?? 0));
  if (head.length === 0) throw new EmptyFileError(`${grid.name} is empty.`);
  refuseWide(grid.name, Math.max(...head.map(({ cells }) => filledWidth(cells))), 'columns');

  const header = findHeader(grid.name, head, options.header);
  const { layout, names, units, data, hasRowNames } = header;
  const { line } = names.at(0) ?? data.at(0) ?? head[0];
  const notes = [
    names.length === 0 && 'No line names the columns, so they are taken in order. See --header.',
    layout && `The layout is that of ${layout.name}.`,
    !layout && head[0].line < line && `What is above line ${line} is skipped. See --header.`,
    units && `Line ${units.line} gives the units.`,
    hasRowNames && 'The header is one field short, so the first field is taken to name each row.',
  ];
  for (const note of notes) if (note) notify(note);

  const isInOrder = names.length === 0 && config?.variables.length === widthOf(data);
  const columns = isInOrder
    ? config.variables.map(({ name }): Column => ({ name }))
    : columnsOf(header, grid.separator, context);
  const isUnused = (at: number): boolean =>
    columns[at].written === '' && data.every(({ cells }) => isBlank(cells[at]));
  while (columns.length > 1 && isUnused(columns.length - 1)) columns.pop();
  const first = [...columns];
  const dataLine = data.at(0)?.line ?? Infinity;
  const heading = head.filter((row) => row.line < dataLine).map((row) => textOfRow(row).trim());

  async function* rows(pass: Pass): AsyncGenerator<TableRow[]> {
    // A row with a digit in this column is data, which spares most rows the slower tests below.
    const numeric = data.at(0)?.cells.findIndex(startsWithDigit) ?? -1;
    let check = rowChecker(first, widthOf(data), range(first.length), header);
    function read(row: TableRow): TableRow | undefined {
      const { line, cells } = row;
      if (line < dataLine) return undefined;
      if (startsWithDigit(cells[numeric]) && !layout?.between) return check(row);
      const text = textOfRow(row).trim();
      if (cells.every(isBlank) || layout?.between?.test(text) || text === '```') return undefined;
      const startsAlike = numeric >= 0 && textOf(cells[0]) === (textOf(names[0]?.cells[0]) || null);
      const isHeader = startsAlike && names.length === 1 && !cells.some(isMeasured);
      if (!isHeader && !heading.includes(text)) return check(row);
      notify('A header is repeated further down, and skipped there.');
      if (!isHeader) return undefined;
      // A second header may have other columns, or the same in another order.
      const own = columnsOf({ ...header, names: [row] }, grid.separator, context);
      const places = own.map((column) => {
        const index = columns.findIndex(({ name }) => name === column.name);
        if (index < 0) return columns.push(column) - 1;
        if (columns[index].unit === column.unit) return index;
        const change = `line ${line} changes the unit or zone of "${column.name}"`;
        throw new WeirError(`${grid.name}: ${change}. Save each part as a file of its own.`);
      });
      check = rowChecker(own, Math.min(widthOf(data), filledWidth(cells)), places, header);
      return undefined;
    }
    for await (const batch of grid.rows(pass)) yield batch.map(read).filter((row) => !!row);
  }

  const table = { ...grid, layout, heading, columns, rows };
  return layout?.series ? withSeriesColumns(table, layout.series) : table;
}

/** Adds columns for the device and the variable that the name of each row's series has. */
function withSeriesColumns(table: Table, series: NonNullable<KnownLayout['series']>): Table {
  const index = table.columns.findIndex(({ name }) => series.name.test(name));
  return withColumns(table, ['device', 'variable'], (cells) => {
    const name = textOf(cells[index]).replace(SUMMARY, '');
    const { device, variable = name } = series.parts.exec(name)?.groups ?? {};
    return [device ?? variable, variable];
  });
}

function columnsOf(header: Header, separator: string | undefined, { notify }: Context): Column[] {
  const { names, units, data, hasRowNames, layout } = header;
  const isAligned = separator === ' ' && names.length > 1 && data.length > 0;
  const fieldsOf = (row: TableRow): string[] => {
    const fields = isAligned ? wordsOver(row, data[0]) : row.cells.map(textOf).map(unguardFormula);
    if (isComment(textOfRow(row))) fields[0] = fields[0].replace(/^#+\s*(?=.)/, '');
    return hasRowNames ? ['', ...fields] : fields;
  };
  const lines = names.map(fieldsOf);
  if (lines.length === 0) return range(widthOf(data)).map((i) => ({ name: `column${i + 1}` }));
  const written = lines[lines.length - 1].map((_, i) => lines.map((line) => line[i]).join(' '));
  return columnsNamed(written, notify, units && fieldsOf(units), layout?.column);
}

/** The words of a header's line that stand over each field of a row, where fields are set to the right. */
function wordsOver(header: TableRow, row: TableRow): string[] {
  const [words, fields] = [header, row].map((line) => [...textOfRow(line).matchAll(/\S+/g)]);
  const ends = [0, ...fields.map((field) => field.index + field[0].length)];
  return fields.map((_, i) =>
    words.filter((w) => w.index >= ends[i] && w.index < ends[i + 1]).join(' '),
  );
}

/**
 * Marks a row whose fields cannot be matched to the columns, and blanks the layout's codes for "missing".
 * @param places Where the table has each of these columns.
 */
function rowChecker(
  columns: readonly Column[],
  usualWidth: number,
  places: readonly number[],
  { layout }: Header,
): (row: TableRow) => TableRow | undefined {
  const [width, fewest] = [columns.length, Math.min(usualWidth, columns.length)];
  const codes = columns.map(({ name }) => layout?.missing?.(name));
  const isAsItStands = places.every((place, i) => place === i && !codes[i]);
  return (row) => {
    const { cells } = row;
    if (cells.length < fewest || (cells.length > width && filledWidth(cells) > width)) {
      const detail = `the row has ${counted(cells.length, 'field')} where ${fewest} were expected`;
      const problem = row.problem ?? new Problem('malformed', detail);
      return isComment(textOfRow(row)) ? undefined : { ...row, problem };
    }
    if (isAsItStands) return row;
    const placed: unknown[] = [];
    places.forEach(
      (place, i) => (placed[place] = codes[i]?.test(textOf(cells[i])) ? '' : cells[i]),
    );
    return { ...row, cells: placed };
  };
}
