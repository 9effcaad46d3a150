import { asyncBufferFromFile, parquetMetadataAsync, parquetScan, parquetSchema } from 'hyparquet';
import type { AsyncBuffer, SchemaElement, SchemaTree } from 'hyparquet';
import { compressors } from 'hyparquet-compressors';
import { messageOf, WeirError } from '../../../../errors.js';
import { isObject } from '../../../payloads/json/json.js';
import { bytesAsText } from '../../../payloads/values/text.js';
import { shortestFloat } from '../../../payloads/values/numbers.js';
import type { Bytes } from '../input/bytes.js';
import { ScratchFile } from '../input/scratch-file.js';
import { list, type Notify } from '../notes.js';
import { columnsNamed } from '../table/column-names.js';
import { refuseWide, type Table, type TableRow } from '../table/table.js';

/** Cells that are decoded at once, however long a row group is. */
const WINDOW_CELLS = 1_000_000;
const BATCH_ROWS = 1000;
const UNITS_PER_MILLISECOND = { MILLIS: 1, MICROS: 1e3, NANOS: 1e6 };

/** Pages may be compressed with Snappy, gzip, Zstandard, Brotli or LZ4. */
export async function parquetTable(bytes: Bytes, notify: Notify): Promise<Table> {
  const { name } = bytes;
  // Parquet is read from its end, which neither a pipe nor gzip allows.
  const scratch = new ScratchFile();
  const file = await (bytes.path ? asyncBufferFromFile(bytes.path) : copyTo(scratch, bytes));
  function fail(error: unknown): never {
    scratch.close();
    const what = 'a Parquet file that is damaged, or of a kind that cannot be read';
    throw new WeirError(`${name} is ${what}: ${messageOf(error)}.`);
  }
  const metadata = await parquetMetadataAsync(file).catch(fail);
  // A row group's stored bytes are read at once, and a page may be as long as its group.
  if (
    metadata.row_groups.some((group) => group.num_rows > 2e7 || group.total_byte_size > 2 ** 30)
  ) {
    fail(new Error('a row group has more than 20,000,000 rows or 1 GB'));
  }
  const scan = await parquetScan({ file, metadata, compressors }).catch(fail);
  const fields = parquetSchema(metadata).children.flatMap(fieldsOf);
  const leaves = fields.filter(isSingle);
  const skipped = list(
    fields.filter((field) => !isSingle(field)).map(({ path }) => path.join('.')),
  );
  if (skipped) notify(`Left out, since they hold lists or maps: ${skipped}.`);
  refuseWide(name, leaves.length, 'columns');
  const readers = leaves.map(cellReader);
  const windowRows = Math.ceil(WINDOW_CELLS / leaves.length);
  let rowsRead = 0;

  async function* rows(): AsyncGenerator<TableRow[]> {
    for (const range of scan.ranges) {
      for (let rowStart = range.rowStart; rowStart < range.rowEnd; rowStart += windowRows) {
        const rowEnd = Math.min(range.rowEnd, rowStart + windowRows);
        const data: ArrayLike<unknown>[] = [];
        for (const [column] of leaves.map(({ path }) => path)) {
          data.push(await scan.readColumn({ column, rowStart, rowEnd }).catch(fail));
          if (data.at(-1)?.length !== rowEnd - rowStart) fail(new Error(`${column} is cut short`));
        }
        for (rowsRead = rowStart; rowsRead < rowEnd;) {
          const batch: TableRow[] = [];
          for (; rowsRead < rowEnd && batch.length < BATCH_ROWS; rowsRead++) {
            const cells = readers.map((read, i) => read(data[i][rowsRead - rowStart]));
            batch.push({ line: rowsRead + 1, cells });
          }
          yield batch;
        }
      }
    }
  }
  // pandas stores an index that has no name as `__index_level_0__`.
  const names = leaves.map(({ path }) => path.join('.').replace(/^__index_level_.*/, ''));
  const progress = (): number => rowsRead / (Number(metadata.num_rows) || 1);
  const columns = columnsNamed(names, notify);
  return { name, format: 'typed', columns, rows, progress, close: () => scratch.close() };
}

async function copyTo(scratch: ScratchFile, bytes: Bytes): Promise<AsyncBuffer> {
  for await (const chunk of bytes.chunks('final')) scratch.append(chunk);
  const { size } = scratch;
  return {
    byteLength: size,
    slice: (start, end = size) => scratch.read(start, Math.min(end, size)).buffer,
  };
}

/** A column, or the fields of one that is a struct. */
function fieldsOf(field: SchemaTree): SchemaTree[] {
  const { repetition_type: repetition, converted_type, logical_type } = field.element;
  const isPlain = repetition !== 'REPEATED' && !converted_type && !logical_type;
  return isPlain && field.children.length > 0 ? field.children.flatMap(fieldsOf) : [field];
}

function isSingle({ children, element }: SchemaTree): boolean {
  return children.length === 0 && element.repetition_type !== 'REPEATED';
}

/** Makes a cell, such as a JSON record might have, of the value of a field's top-level column. */
function cellReader({ element, path: [, ...steps] }: SchemaTree): (value: unknown) => unknown {
  return (value) => {
    const inner = steps.reduce((at, step) => (isObject(at) ? at[step] : null), value) ?? null;
    return inner === null || Number.isNaN(inner) ? null : cellOf(inner, element);
  };
}

function cellOf(value: unknown, { type, converted_type, logical_type }: SchemaElement): unknown {
  if (logical_type?.type === 'TIME') {
    const date = new Date(Number(value) / UNITS_PER_MILLISECOND[logical_type.unit]);
    return date.toJSON()?.slice(11, -1);
  }
  if (value instanceof Date) {
    const text = Number.isNaN(value.getTime()) ? 'an impossible date' : value.toISOString();
    // A wall-clock time names no zone, so that --time-zone applies to it.
    const isLocal = logical_type?.type === 'TIMESTAMP' && !logical_type.isAdjustedToUTC;
    return converted_type === 'DATE' ? text.split('T')[0] : isLocal ? text.replace('Z', '') : text;
  }
  if (value instanceof Uint8Array) return bytesAsText(value);
  if (typeof value !== 'bigint') return type === 'FLOAT' ? shortestFloat(value as number) : value;
  // As text, a long serial number keeps every digit.
  return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
}
