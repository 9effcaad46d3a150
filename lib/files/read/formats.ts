import type { Config } from '../../config/config.js';
import { WeirError } from '../../errors.js';
import { firstBytes, type Bytes } from './bytes.js';
import { delimitedEntries } from './delimited.js';
import { gridTable } from './grid.js';
import { gridIn } from './json-grid.js';
import { jsonRecords } from './json-records.js';
import { jsonTable } from './json-table.js';
import type { Say } from './notes.js';
import type { FileOptions } from './options.js';
import { findSeparator } from './separator.js';
import { firstOf, heldEntries, type Table } from './table.js';
import { headOf, textOf } from './text.js';
import { withoutVectorBrackets } from './vectors.js';
import { isZip, readSheet } from './workbook.js';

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
    return gridTable({ name, format: 'workbook', entries: heldEntries(rows) }, grid);
  }

  const file = await textOf(bytes, options.encoding, say);
  const head = await headOf(file);
  if (/^\s*<(!doctype|\?xml|html)/i.test(head)) {
    throw new WeirError(
      `${name} is HTML or XML, which cannot be read. Save it as CSV or JSON Lines.`,
    );
  }
  const records = options.separator === undefined ? jsonRecords(file, head) : undefined;
  if (records) {
    const entries = gridIn(records, await firstOf(records('preview'), 10));
    return entries
      ? gridTable({ name, format: 'json', entries }, grid)
      : jsonTable(name, records, config, say);
  }
  const text = withoutVectorBrackets(file, head);
  const separator = options.separator ?? (await findSeparator(text));
  return gridTable(
    { name, format: 'delimited', separator, entries: delimitedEntries(text, separator) },
    grid,
  );
}
