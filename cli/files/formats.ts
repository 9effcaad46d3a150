import { Readable } from 'node:stream';
import type { Config } from '../../lib/config/config.js';
import { WeirError } from '../../lib/errors.js';
import { isList, isScalar } from '../../lib/payloads/json.js';
import { firstBytes, type Bytes } from './bytes.js';
import { delimitedEntries, findSeparator } from './delimited.js';
import { gridTable } from './grid.js';
import { jsonRecords } from './json-records.js';
import { arrayEntries, jsonTable } from './json-table.js';
import type { Say } from './notes.js';
import type { FileOptions } from './options.js';
import { firstOf, type Entry, type Table } from './table.js';
import { headOf, textOf } from './text.js';
import { isZip, readSheet } from './workbook.js';

const HEAD_LENGTH = 32 * 1024;
const BATCH_ROWS = 1000;

/** Tells a file's format by its content, since a pipe has no name and a `.txt` may hold anything. */
export async function openTable(
  bytes: Bytes,
  options: FileOptions,
  config: Config | undefined,
  say: Say,
): Promise<Table> {
  const { name } = bytes;
  const grid = { header: options.header, variables: config?.variables, say };
  if (isZip(await firstBytes(bytes, 4))) {
    const rows = await readSheet(bytes, options.sheet, say);
    return gridTable(
      { name, format: 'workbook', entries: () => Readable.from(inBatches(rows)) },
      grid,
    );
  }

  const file = await textOf(bytes, options.encoding, say);
  const head = await headOf(file, HEAD_LENGTH);
  if (/^\s*<(!doctype|\?xml|html)/i.test(head)) {
    throw new WeirError(
      `${name} is HTML or XML, which cannot be read. Save it as CSV or JSON Lines.`,
    );
  }
  const records = options.separator === undefined ? jsonRecords(file, head) : undefined;
  if (records) {
    const first = await firstOf(records('preview'), 10);
    const arrays = first.filter(({ json }) => isList(json) && json.every(isScalar));
    if (arrays.length <= first.length / 2) return jsonTable(name, records, config, say);
    return gridTable({ name, format: 'json', entries: arrayEntries(records) }, grid);
  }
  const separator = options.separator ?? (await findSeparator(file));
  return gridTable(
    { name, format: 'delimited', separator, entries: delimitedEntries(file, separator) },
    grid,
  );
}

function* inBatches(rows: readonly Entry[]): Generator<Entry[]> {
  for (let start = 0; start < rows.length; start += BATCH_ROWS)
    yield rows.slice(start, start + BATCH_ROWS);
}
