import { isMost } from '../../../../collections.js';
import { WeirError } from '../../../../errors.js';
import { dialectsFor } from '../../../payloads/dialects/index.js';
import { isList, isObject, isScalar } from '../../../payloads/json/json.js';
import { firstBytes, type Bytes, type Pass } from '../input/bytes.js';
import { openText } from '../input/text.js';
import { describesJson, isLongRecord } from '../long/columns.js';
import type { Context } from '../options.js';
import { gridTable } from '../table/grid.js';
import { firstOf, rowsInMemory, type Table, type TableRow } from '../table/table.js';
import { delimitedGrid } from './delimited.js';
import { jsonRecords } from './json-records.js';
import { jsonTable } from './json-table.js';

/** Tells a file's format by its content, since a pipe has no name and a `.txt` may hold anything. */
export async function openTable(bytes: Bytes, context: Context): Promise<Table> {
  const { name } = bytes;
  const { options, config, notify } = context;
  const magic = (await firstBytes(bytes, 5)).toString('latin1', 0, 5);
  // A header may start with a name such as PAR1 too, but no control character follows that.
  const isParquet = /^PAR1(?![ -~\t\r\n])/.test(magic);
  if (isParquet) return (await import('./parquet.js')).parquetTable(bytes, notify);
  if (magic.startsWith('PK\x03\x04')) {
    const rows = rowsInMemory(await (await import('./workbook.js')).readSheet(bytes, context));
    return gridTable({ name, format: 'workbook', rows }, context);
  }

  const file = await openText(bytes, { encoding: options.encoding, onNote: notify });
  const isMarkup = /^\s*<(!doctype|\?xml|html)/i.test(file.head);
  if (isMarkup) throw new WeirError(`${name} is HTML or XML. Save it as CSV or JSON Lines.`);
  const dialects = dialectsFor(config?.payload ?? {});
  const records = options.separator === undefined ? jsonRecords(file, dialects) : undefined;
  if (!records) return gridTable(await delimitedGrid(file, options.separator), context);

  // JSON may hold a grid of cells, as CSV does: arrays of values, or one object of whole columns.
  const first = (await firstOf(records('preview'), 10)).map(({ json }) => json);
  const arrays = async function* (pass: Pass): AsyncGenerator<TableRow[]> {
    let line = 0;
    for await (const batch of records(pass)) {
      yield batch.map(({ text, json }) => ({
        line: ++line,
        text,
        cells: isList(json) ? json : [text],
      }));
    }
  };
  const areArrays = isMost(first, (json) => isList(json) && json.every(isScalar));
  const rows = areArrays
    ? arrays
    : first.length === 1 && (rowsOfColumns(first[0]) ?? rowsUnderNames(first[0]));
  if (rows && !config?.payload.records) return gridTable({ name, format: 'json', rows }, context);
  const isLong = !describesJson(config) && first.every(isLongRecord);
  return jsonTable(name, records, dialects, isLong, context);
}

/** ERDDAP writes `{ "table": { "columnNames", "columnUnits", "rows" } }`, and pandas `{ "columns", "data" }`. */
function rowsUnderNames(json: unknown): Table['rows'] | undefined {
  if (!isObject(json)) return undefined;
  const table = isObject(json.table) ? json.table : json;
  const { columnNames = table.columns, columnUnits, data = table.rows, index } = table;
  if (!isList(data)) return undefined;
  const grid = [columnNames, ...(columnUnits ? [columnUnits] : []), ...data];
  if (!grid.every(isList) || !grid[0].every(isScalar)) return undefined;
  return rowsInMemory(isList(index) ? grid.map((row, i) => [index[i - 1], ...row]) : grid);
}

/** pandas writes `{ "x": { "0": 1.5, "1": 2 } }`, and many services `{ "x": [1.5, 2] }`. */
function rowsOfColumns(json: unknown): Table['rows'] | undefined {
  if (!isObject(json) || Object.values(json).some(isScalar)) return undefined;
  const columns = Object.values(json) as Record<string, unknown>[];
  const keys = Object.keys(columns.at(0) ?? {});
  const isColumn = (column: object): boolean =>
    Object.keys(column).length === keys.length && Object.values(column).every(isScalar);
  const areIndices = keys.length > 1 && keys.every((key) => /^\d+$/.test(key));
  if (!areIndices || !columns.every(isColumn)) return undefined;
  return rowsInMemory([Object.keys(json), ...keys.map((key) => columns.map((each) => each[key]))]);
}
