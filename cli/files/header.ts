import { WeirError } from '../../lib/errors.js';
import { quote } from '../../lib/payloads/problem.js';
import { fold } from '../../lib/payloads/text.js';
import { isKnownUnit } from '../../lib/payloads/units.js';
import { commonest, isBlank, isMeasured, kindOf, textOf } from './cells.js';
import { isComment } from './delimited.js';
import type { Entry } from './table.js';

export interface Heading {
  /** Undefined if the file starts with its data. */
  readonly header?: Entry;
  readonly units?: Entry;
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
export function findHeading(name: string, head: readonly Entry[], headerLine?: number): Heading {
  const plain = head.filter(({ text, problem }) => !problem && !isComment(text));
  const below = plain.filter(({ line }) => line > (headerLine ?? 0));
  const body = below.slice(Math.floor(below.length / 2));
  const width = commonest(body.map(({ cells }) => cells.length).reverse()) ?? 0;
  const shape = new Shape(
    body.filter(({ cells }) => cells.length === width),
    width,
  );

  const header =
    headerLine === undefined
      ? guessHeader(name, head, shape)
      : head.find(({ line }) => line === headerLine);
  if (headerLine && !header)
    throw new WeirError(`${name}, line ${headerLine}: --header names a blank line.`);
  if (!header) {
    const first = headerLine === 0 ? plain[0] : plain.find((row) => shape.isData(row));
    return { dataLine: first?.line ?? 1, width, hasRowNames: false };
  }

  const rest = plain.filter(({ line }) => line > header.line);
  const units = rest.length > 0 && !shape.isData(rest[0]) && isUnits(rest[0]) ? rest[0] : undefined;
  const data = rest.filter((row) => row !== units && row.cells.length === width);
  const extra = Math.max(0, ...data.map(filledWidth)) - header.cells.length;
  const hasRowNames = extra === 1 && areRowNames(data);
  if (
    !hasRowNames &&
    data.filter((row) => filledWidth(row) > header.cells.length).length > data.length / 2
  ) {
    throw mismatch(name, header, width);
  }
  return { header, units, dataLine: (units ?? header).line + 1, width, hasRowNames };
}

/** Which columns hold numbers or times, as the later rows show. */
class Shape {
  private readonly measured: number[];

  constructor(
    rows: readonly Entry[],
    readonly width: number,
  ) {
    const sample = rows.slice(-20);
    this.measured = Array.from({ length: width }, (_, column) => column).filter((column) => {
      const kinds = sample
        .map(({ cells }) => kindOf(cells[column]))
        .filter((kind) => kind !== 'missing');
      return kinds.length > 0 && kinds.filter(isMeasured).length >= kinds.length / 2;
    });
  }

  get isAllText(): boolean {
    return this.measured.length === 0;
  }

  isData({ cells }: Entry): boolean {
    const kinds = this.measured.map((column) => kindOf(cells[column]));
    const values = kinds.filter(isMeasured).length;
    return (
      cells.length === this.width &&
      values > 0 &&
      values > kinds.filter((kind) => kind === 'text').length
    );
  }

  /** Whether a row has words where the data has values. */
  isWords({ cells }: Entry): boolean {
    const texts = this.measured
      .filter((column) => column < cells.length)
      .map((column) => textOf(cells[column]));
    const words = texts.filter(
      (text) => /\p{L}/u.test(text) && !['number', 'date'].includes(kindOf(text)),
    );
    return (
      words.some((text) => kindOf(text) === 'text') &&
      words.length >= texts.filter((text) => text !== '').length / 2
    );
  }
}

function guessHeader(name: string, head: readonly Entry[], shape: Shape): Entry | undefined {
  const rows = head.filter(({ problem }) => !problem);
  const wide = rows.filter(
    (row) => row.cells.length >= shape.width - 1 || filledWidth(row) > shape.width / 2,
  );
  if (shape.isAllText)
    return wide.find((row) => !isComment(row.text) && row.cells.length === shape.width) ?? rows[0];
  // Without names, pandas numbers the columns.
  if (shape.width > 2 && rows[0].cells.every((cell, i) => textOf(cell) === String(i)))
    return rows[0];

  const dataAt = rows.findIndex((_, i) => rows.slice(i, i + 3).every((row) => shape.isData(row)));
  const above = dataAt < 0 ? rows : rows.slice(0, dataAt);
  let best: Entry | undefined;
  for (const row of above.filter((row) => wide.includes(row) && shape.isWords(row))) {
    if (!best || outranks(row, best, above, shape.width)) best = row;
  }
  if (
    best &&
    (namesIn(best) > 1 ||
      filledWidth(rows[dataAt] ?? best) <= 2 ||
      best.cells.length === shape.width)
  )
    return best;

  const named = above.findLast(
    (row) =>
      namesIn(row) > 1 &&
      !isComment(row.text) &&
      row.cells.every((cell) => !isMeasured(kindOf(cell))),
  );
  if (named) throw mismatch(name, named, shape.width);
  return undefined;
}

/** The header has the most names. Of equals it is the first, unless that one is plainly a title. */
function outranks(row: Entry, earlier: Entry, above: readonly Entry[], width: number): boolean {
  if (
    isUnits(row) &&
    !isComment(earlier.text) &&
    row.line === earlier.line + 1 &&
    namesIn(earlier) >= namesIn(row)
  )
    return false;
  const [names, earlierNames] = [row, earlier].map((entry) =>
    entry.cells.length > width + 1 && filledWidth(entry) > width ? width - 0.5 : namesIn(entry),
  );
  if (names !== earlierNames) return names > earlierNames;
  const isApart = row.line - earlier.line > above.indexOf(row) - above.indexOf(earlier);
  return (
    isApart ||
    isComment(earlier.text) ||
    /:$|^sep=/i.test(textOf(earlier.cells[0])) ||
    /^time|^date/i.test(textOf(row.cells[0]))
  );
}

function namesIn({ cells }: Entry): number {
  return new Set(cells.filter((cell) => !isBlank(cell)).map((cell) => fold(textOf(cell)))).size;
}

function filledWidth({ cells }: Entry): number {
  return cells.findLastIndex((cell) => !isBlank(cell)) + 1;
}

function isUnits({ cells }: Entry): boolean {
  const texts = cells.map(textOf).filter((text) => text !== '' && text !== '-');
  const units = texts.filter((text) => /^[[(].*[\])]$|^units?$/i.test(text) || isKnownUnit(text));
  return (
    texts.every((text) => kindOf(text) !== 'number' && kindOf(text) !== 'date') &&
    units.length > 0 &&
    units.length >= texts.length / 3
  );
}

/** Told from a decimal comma that was left unquoted, which also makes a row one field longer. */
function areRowNames(rows: readonly Entry[]): boolean {
  const names = rows.map(({ cells }) => textOf(cells[0]));
  if (new Set(names).size < names.length) return false;
  return (
    rows.every(({ text }) => text.startsWith('"')) ||
    names.every((name, i) => Number(name) === Number(names[0]) + i)
  );
}

function mismatch(name: string, header: Entry, width: number): WeirError {
  return new WeirError(
    `${name}, line ${header.line}: the header ${quote(header.text)} has ${header.cells.length} fields, but most rows have ${width}. ` +
      'Quote any value that holds the separator, or settle it with --separator or --header (0 for none).',
  );
}
