import { groupBy } from '../../../../collections.js';
import { WeirError } from '../../../../errors.js';
import { Quantity } from '../../../payloads/values/quantity.js';
import { isMissingText } from '../../../payloads/values/values.js';
import { isMeasured, kindOf, startsWithDigit, SUMMARY, textOf, type Kind } from '../table/cells.js';
import {
  EmptyFileError,
  type Cells,
  type Column,
  type Table,
  type TableRow,
} from '../table/table.js';

/** What the values of a column look like, from the top of the file to its end. */
export interface ColumnProfile extends Column {
  readonly index: number;
  /** A sample of the cells that are not missing. */
  readonly cells: readonly unknown[];
  readonly texts: readonly string[];
  readonly kind: Kind;
  /** Only one or two of many records have this field, so it is more likely a typo than a variable. */
  readonly isRare?: boolean;
  /** A sample of the whole rows, with one for each of this column's first few different values. */
  readonly rows?: readonly Cells[];
}

const SAMPLED = 1024;
/** Neighbours are sampled together, since they show whether times rise and devices take turns. */
const RUN = 16;
/** A column's first few different values are kept, and the first of each shape, up to these many. */
const KEPT = { values: 32, shapes: 200 };
/** In order of preference, where a column has as many of each. */
const KINDS: readonly Kind[] = ['date', 'clock', 'number', 'boolean', 'text'];

/** Runs of items, spread evenly over however many are added. */
class Sample<T> {
  items: T[] = [];
  private seen = 0;
  private stride = 1;

  add(item: T): void {
    const run = Math.floor(this.seen++ / RUN);
    if ((run & (this.stride - 1)) !== 0 || this.items.push(item) < SAMPLED) return;
    this.items = this.items.filter((_, i) => i % (2 * RUN) < RUN);
    this.stride *= 2;
  }
}

/** An even sample of a column, and its rare cells, such as the one that has a unit. */
export class ColumnSample {
  private readonly even = new Sample<unknown>();
  /** Each with the row in which it first came. */
  readonly values = new Map<unknown, Cells>();
  private readonly shapes = new Map<number, unknown>();
  private lastShape = -1;

  add(cell: unknown, row: Cells = []): void {
    if (cell === '' || cell === undefined || cell === null) return;
    this.even.add(cell);
    if (this.values.size < KEPT.values) {
      if (!this.values.has(cell)) this.values.set(cell, row);
    } else if (this.shapes.size < KEPT.shapes) {
      const shape = shapeOf(cell instanceof Quantity ? cell.unit : cell);
      if (shape !== this.lastShape && !this.shapes.has(shape)) this.shapes.set(shape, cell);
      this.lastShape = shape;
    }
  }

  /** @param isCode Whether text is one of the user's own codes for "missing". */
  profile(column: Column, index: number, isCode: (text: string) => boolean): ColumnProfile {
    const rare = new Set([...this.values.keys(), ...this.shapes.values()]);
    for (const cell of this.even.items) rare.delete(cell);
    const cells = [...this.even.items, ...rare].filter((cell) => !isMissing(textOf(cell), isCode));
    const texts = cells.map(textOf);
    return { ...column, index, cells, texts, kind: kindOfColumn(cells) };
  }
}

function isMissing(text: string, isCode: (text: string) => boolean): boolean {
  return isCode(text) || (!/^\d/.test(text) && isMissingText(text));
}

/** A hash of text in which all digits count as one. */
function shapeOf(cell: unknown): number {
  if (typeof cell !== 'string') return 0;
  let hash = 1;
  for (let i = 0; i < cell.length; i++) {
    const code = cell.charCodeAt(i);
    hash = (Math.imul(hash, 31) + (code >= 48 && code <= 57 ? 48 : code)) & 0x3fffffff;
  }
  return hash;
}

/**
 * Reads a table to its end, so that nothing is guessed from how it happens to start.
 * @returns A profile of each column, and a sample of the rows in their order.
 */
export async function survey(
  table: Table,
  isCode: (text: string) => boolean,
): Promise<{ profiles: ColumnProfile[]; rows: TableRow[] }> {
  const rows = new Sample<TableRow>();
  const samples: ColumnSample[] = [];
  // `Total` or `Max` under times or numbers starts a row of totals. Among names it may be a name.
  const isTotal = ({ cells: [label] }: TableRow): boolean =>
    !startsWithDigit(label) && SUMMARY.test(textOf(label)) && isMeasured(rows.items[0]?.cells[0]);
  let broken = '';
  for await (const batch of table.rows('preview')) {
    while (samples.length < table.columns.length) samples.push(new ColumnSample());
    for (const row of batch) {
      if (row.problem) broken ||= `line ${row.line}, where ${row.problem.detail}`;
      if (row.problem || isTotal(row)) continue;
      rows.add(row);
      for (let i = 0; i < samples.length; i++) samples[i].add(row.cells[i], row.cells);
    }
  }
  if (rows.items.length === 0) {
    if (!broken) throw new EmptyFileError(`${table.name} has no data rows.`);
    throw new WeirError(`${table.name} has no row that can be read, for example on ${broken}.`);
  }
  const hasMany = table.format === 'json' && rows.items.length >= 20;
  const profiles = table.columns.map((column, index) => {
    const profile = samples[index].profile(column, index, isCode);
    const sampled = [...rows.items.map(({ cells }) => cells), ...samples[index].values.values()];
    return { ...profile, isRare: hasMany && profile.cells.length <= 2, rows: sampled };
  });
  return { profiles, rows: rows.items };
}

/** The commonest kind among the cells. Rows with a cell of another kind are reported later. */
export function kindOfColumn(cells: readonly unknown[]): Kind {
  const byKind = groupBy(cells, kindOf);
  const count = (kind: Kind): number => byKind.get(kind)?.length ?? 0;
  const distinct = (kind: Kind): number => new Set(byKind.get(kind)?.map(textOf)).size;
  const [kind] = KINDS.toSorted((a, b) => count(b) - count(a));
  if (count(kind) === 0) return cells.length > 0 ? 'text' : 'missing';
  // Many different numbers among a few repeated words are a sensor that often reports an error.
  if (kind === 'text' && distinct('number') > 5 * distinct('text')) return 'number';
  // On, off and auto are three categories.
  return kind === 'boolean' && count('text') > 0 ? 'text' : kind;
}
