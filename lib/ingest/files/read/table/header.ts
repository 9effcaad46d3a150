import { commonest, isMost, range } from '../../../../collections.js';
import { counted } from '../../../../model/wording.js';
import { WeirError } from '../../../../errors.js';
import { quote } from '../../../payloads/problem.js';
import { isKnownUnit } from '../../../../model/units/convert.js';
import { isComment } from '../input/text.js';
import { KNOWN_LAYOUTS, type KnownLayout } from '../known-layouts.js';
import { filledWidth, isMeasured, kindOf, textOf } from './cells.js';
import { textOfRow, type TableRow as Row } from './table.js';

export interface Header {
  readonly layout?: KnownLayout;
  /** The lines that name the columns. There are none if the file starts with its data. */
  readonly names: readonly Row[];
  readonly units?: Row;
  /** The first of the rows under the header. */
  readonly data: readonly Row[];
  /** Each row starts with its own name, for which the header has no field, as R writes tables. */
  readonly hasRowNames?: boolean;
}

/** What a row of units may hold besides a unit that is known. */
const UNIT_LIKE = /^([[(].*[\])]|units?|-|utc|ts|rn|.*(yy|hh).*)$/i;
/** A line that is drawn under a header. */
const RULE = /^[\s|+,;:]*[-=_]{3}[-=_\s|+,;:]*$/;
/** A name that only a header has. */
const HEADER_NAME = /^(time|timestamp|date|datetime|device)$/i;

const isRemark = (row: Row): boolean => isComment(textOfRow(row));
const isNumberOrDate = (cell: unknown): boolean => ['number', 'date'].includes(kindOf(cell));
const hasValues = ({ cells }: Row): boolean => cells.some(isMeasured);
const namesIn = ({ cells }: Row): number => new Set(cells.map(textOf).filter(Boolean)).size;
const laterHalf = (rows: readonly Row[]): Row[] => rows.slice(rows.length >> 1);

/** The number of fields in a usual row. The later half count for more, since no title is among them. */
export function widthOf(rows: readonly Row[]): number {
  const votes = [...laterHalf(rows).reverse(), ...rows, ...rows].filter((row) => !row.problem);
  return commonest(votes.map(({ cells }) => cells.length)) ?? 0;
}

/**
 * Tells a title, the header and its units from the data.
 * @param head The first rows that are not blank.
 * @param given The header's line, or 0, if the user gave one.
 */
export function findHeader(file: string, head: readonly Row[], given?: number): Header {
  const rows = head.filter((row) => !RULE.test(textOfRow(row)));
  const below = (line = 0): Row[] => rows.filter((row) => row.line > line && !isRemark(row));
  const known = findKnown(rows, below);
  if (known && (given === undefined || given === known.names[0].line)) return known;

  const width = widthOf(below(given));
  const sample = laterHalf(below(given).filter(({ cells }) => cells.length === width)).slice(-20);
  // Titles, headers and units are known by what they have in the columns where data has values.
  const measured = range(width).filter((column) => {
    const cells = sample.map(({ cells }) => cells[column]);
    const words = cells.filter((cell) => kindOf(cell) === 'text');
    return cells.filter(isMeasured).length >= Math.max(1, words.length);
  });
  const textsIn = ({ cells }: Row): string[] =>
    measured.map((i) => textOf(cells[i])).filter(Boolean);
  const hasWords = (row: Row): boolean => {
    const words = textsIn(row).filter((text) => kindOf(text) === 'text');
    const figures = textsIn(row).filter(isNumberOrDate).length;
    return words.length >= Math.max(1, figures) || words.some((word) => HEADER_NAME.test(word));
  };
  const isData = (row: Row): boolean =>
    row.cells.length === width && textsIn(row).some(isMeasured) && !hasWords(row);
  const hasUnits = (row: Row): boolean =>
    !textsIn(row).some(isMeasured) &&
    isMost(textsIn(row), (text) => UNIT_LIKE.test(text) || isKnownUnit(text));

  function guess(): Row | undefined {
    if (measured.length === 0)
      return below().find(({ cells }) => cells.length === width) ?? rows[0];
    // Without names, pandas numbers the columns.
    if (width > 2 && rows[0].cells.every((cell, i) => textOf(cell) === String(i))) return rows[0];
    const dataAt = rows.findIndex((_, i) => rows.slice(i, i + 3).every(isData));
    const above = rows.slice(0, dataAt < 0 ? Infinity : dataAt).filter(({ problem }) => !problem);
    const widest = Math.max(
      width,
      ...below().map((row) => (hasValues(row) ? row.cells.length : 0)),
    );
    const fits = ({ cells }: Row): boolean =>
      cells.length >= width - 1 && filledWidth(cells) <= widest;
    const candidates = above.filter((row) => fits(row) && hasWords(row));
    // The first with the most names wins, unless it looks like a title or a remark.
    const scoreOf = (row: Row): number =>
      4 * Math.min(namesIn(row), width) +
      2 * Number(row.cells.some((cell) => HEADER_NAME.test(textOf(cell)))) -
      5 * Number(row.cells.some(isNumberOrDate)) -
      Number(hasUnits(row) || isRemark(row) || /:$|^sep=/i.test(textOf(row.cells[0]))) -
      Number(namesIn(row) > width || !rows.some(({ line }) => line === row.line + 1)) / 2;
    const misfit = above.findLast((row) => namesIn(row) > 1 && !isRemark(row) && !hasValues(row));
    if (candidates.length === 0 && misfit) throw mismatch(file, misfit, width);
    return candidates.sort((a, b) => scoreOf(b) - scoreOf(a)).at(0);
  }

  const header = given === undefined ? guess() : rows.find(({ line }) => line === given);
  if (!header) {
    if (given) throw new WeirError(`--header: line ${given} of ${file} has no names.`);
    const start = given === 0 ? 0 : Math.max(0, below().findIndex(isData));
    return { names: [], data: below().slice(start) };
  }
  const data = below(header.line);
  // Lines with words such as `Avg` and `Min` may come before the units, and after them.
  const isWordy = (row: Row): boolean => hasUnits(row) || (hasWords(row) && !hasValues(row));
  const firstData = data.findIndex((row) => !isWordy(row));
  const extra = data.slice(0, firstData < 0 ? Infinity : firstData);
  // Where rows have times, a line without one is no bad row, and one known unit in it is enough.
  const hasTimes = sample.at(0)?.cells.some((cell) => kindOf(cell) === 'date');
  const mayHaveUnits = (row: Row): boolean => !!hasTimes && textsIn(row).some(isKnownUnit);
  const units = extra.find(hasUnits) ?? extra.find(mayHaveUnits);
  if (units) data.splice(0, extra.length);
  const usual = data.filter(({ cells }) => cells.length === width);
  const hasRowNames = isMost(usual, (row) => filledWidth(row.cells) > header.cells.length);
  const isShortByOne = width === header.cells.length + 1;
  if (hasRowNames && !(isShortByOne && areRowNames(usual))) throw mismatch(file, header, width);
  return { names: [header], units, data, hasRowNames };
}

function findKnown(rows: readonly Row[], below: (line: number) => Row[]): Header | undefined {
  const lines = rows.map(({ cells }) => cells.map(textOf).join('\t').replaceAll('\n', ' '));
  for (const at of [...lines.keys()].filter((at) => lines[at].includes('\t'))) {
    const text = lines.slice(at, at + 4).join('\n');
    for (const layout of KNOWN_LAYOUTS) {
      const match = layout.header.exec(text);
      if (!match) continue;
      const own = rows.slice(at, at + match[0].split('\n').length);
      const [names, [units]] = ['names', 'units'].map((what) =>
        own.filter((_, i) => (layout.lines?.[i] ?? 'names') === what),
      );
      // A remark that was put among the header's lines names no columns.
      if (names.some(({ cells }) => filledWidth(cells) < 2)) continue;
      return { layout, names, units, data: below(own[own.length - 1].line) };
    }
  }
  return undefined;
}

/** Whether the first cells name their rows. An unquoted decimal comma also adds a field to each. */
function areRowNames(rows: readonly Row[]): boolean {
  const names = rows.map(({ cells }) => textOf(cells[0]));
  const areCounted = names.every((name, i) => Number(name) === Number(names[0]) + i);
  const areQuoted = rows.every(({ text }) => text?.startsWith('"'));
  return areCounted || (areQuoted && new Set(names).size === names.length);
}

function mismatch(file: string, header: Row, width: number): WeirError {
  return new WeirError(
    `${file}, line ${header.line}: the header ${quote(textOfRow(header))} has ${counted(header.cells.length, 'field')}, but most rows have ${width}. ` +
      'Quote any value that holds the separator, or settle it with --separator or --header.',
  );
}
