import { groupBy } from '../../collections.js';
import { WeirError } from '../../errors.js';
import { isMissingText } from '../../payloads/values.js';
import { kindOf, textOf, type Kind } from './cells.js';
import { preview, type Column, type TableRow, type Table } from './table.js';

const SAMPLED_VALUES = 1000;
/** A column that starts empty is followed until it has shown this many values. */
const ENOUGH_VALUES = 20;
/** JSON has no header, so a field may first appear anywhere. */
const JSON_RECORDS = 20_000;

/** In order of preference, where a column has as many of each. */
const KINDS: readonly Kind[] = ['date', 'clock', 'number', 'boolean', 'text'];

/** What the first values of a column look like. */
export interface Profile extends Column {
  readonly index: number;
  /** The first cells that are not missing. */
  readonly cells: readonly unknown[];
  readonly texts: readonly string[];
  readonly kind: Kind;
  /** A field of only a record or two among many, which is more likely a slip than a variable. */
  readonly isStray: boolean;
}

/** @param isCode Tells the user's own codes for "missing". */
export async function survey(table: Table, isCode: (text: string) => boolean): Promise<Profile[]> {
  const samples: unknown[][] = [];
  const fewestRows = table.format === 'json' ? JSON_RECORDS : SAMPLED_VALUES;
  let rows = 0;
  let broken: TableRow | undefined;

  const isEnough = (): boolean =>
    rows >= fewestRows &&
    (table.format === 'json' || table.columns.every((_, i) => samples[i].length >= ENOUGH_VALUES));
  reading: for await (const batch of preview(table.entries)) {
    for (const entry of batch) {
      if (entry.problem) broken ??= entry;
      if (entry.problem) continue;
      table.columns.forEach((_, index) => {
        const sample = (samples[index] ??= []);
        const text = sample.length < SAMPLED_VALUES ? textOf(entry.cells[index]) : '';
        if (text !== '' && !isMissingText(text) && !isCode(text)) sample.push(entry.cells[index]);
      });
      rows++;
      if (isEnough()) break reading;
    }
  }
  if (rows === 0) {
    const cause = broken && `, for example on line ${broken.line}, where ${broken.problem?.detail}`;
    throw new WeirError(
      `${table.name} has no ${cause ? `row that can be read${cause}` : 'data rows'}.`,
    );
  }
  // The last batch may have added columns for records beyond the sample.
  return samples.map((cells, index) => ({
    ...table.columns[index],
    index,
    cells,
    texts: cells.map(textOf),
    kind: kindOfColumn(cells),
    isStray: table.format === 'json' && cells.length <= 2 && rows >= ENOUGH_VALUES,
  }));
}

/** A few slips do not change a column's kind: their rows are reported as invalid. */
function kindOfColumn(cells: readonly unknown[]): Kind {
  const byKind = groupBy(cells, kindOf);
  const count = (kind: Kind): number => byKind.get(kind)?.length ?? 0;
  const distinct = (kind: Kind): number => new Set(byKind.get(kind)?.map(textOf)).size;
  const [kind] = KINDS.toSorted((a, b) => count(b) - count(a));
  if (count(kind) === 0) return cells.length > 0 ? 'text' : 'missing';
  // A sensor that is mostly out of order sends one word for it, and still measures a quantity.
  if (kind === 'text' && distinct('number') > 5 * distinct('text')) return 'number';
  // On, off and auto are three categories.
  return kind === 'boolean' && count('text') > 0 ? 'text' : kind;
}
