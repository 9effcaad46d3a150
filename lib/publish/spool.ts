import { ExternalSort } from '../ingest/files/external-sort.js';

/** Beyond this many cells, rows wait on disk. */
const WAITING_CELLS = 250_000;
/** What a row takes in memory besides its values, in cells. */
const OWN_CELLS = 10;

/** Holds rows for a second look, in the order given unless they are compared. */
export function spool<Row>(
  width: number,
  compare: (a: Row, b: Row) => number = () => 0,
): ExternalSort<Row> {
  return new ExternalSort(compare, WAITING_CELLS, () => OWN_CELLS + width);
}
