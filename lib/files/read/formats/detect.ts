import type { Config } from '../../../config/config.js';
import { WeirError } from '../../../errors.js';
import { firstBytes, type Bytes } from '../input/bytes.js';
import { delimitedRows } from './delimited.js';
import { gridTable } from '../table/grid.js';
import { gridIn } from './json-grid.js';
import { jsonRecords } from './json-records.js';
import { jsonTable } from './json-table.js';
import type { Notify } from '../notes.js';
import type { FileOptions } from '../options.js';
import { findSeparator } from './separator.js';
import { firstOf, rowsInMemory, type Table } from '../table/table.js';
import { headOf, textOf } from '../input/text.js';
import { withoutVectorBrackets } from './vectors.js';
import { isZip, readSheet } from './workbook.js';

/** Tells a file's format by its content, since a pipe has no name and a `.txt` may hold anything. */
export async function openTable(
  bytes: Bytes,
  options: FileOptions,
  config: Config | undefined,
  notify: Notify,
): Promise<Table> {
  const { name } = bytes;
  const grid = { header: options.header, variables: config?.variables, notify };
  if (isZip(await firstBytes(bytes, 4))) {
    const rows = await readSheet(bytes, options.sheet, notify);
    return gridTable({ name, format: 'workbook', rows: rowsInMemory(rows) }, grid);
  }

  const file = await textOf(bytes, options.encoding, notify);
  const head = await headOf(file);
  if (/^\s*<(!doctype|\?xml|html)/i.test(head)) {
    throw new WeirError(
      `${name} is HTML or XML, which cannot be read. Save it as CSV or JSON Lines.`,
    );
  }
  const records = options.separator === undefined ? jsonRecords(file, head) : undefined;
  if (records) {
    const rows = gridIn(records, await firstOf(records('preview'), 10));
    return rows
      ? gridTable({ name, format: 'json', rows }, grid)
      : jsonTable(name, records, config, notify);
  }
  const text = withoutVectorBrackets(file, head);
  const separator = options.separator ?? (await findSeparator(text));
  return gridTable(
    { name, format: 'delimited', separator, rows: delimitedRows(text, separator) },
    grid,
  );
}
