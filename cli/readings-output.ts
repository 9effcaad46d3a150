/** How a command writes readings: `weir export` and `weir replay --out` share these flags. */
import { lstatSync } from 'node:fs';
import { basename, extname } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { UsageError } from '../lib/errors.js';
import {
  EXPORT_FORMATS,
  writeTable,
  type ExportedReading,
  type ExportFormat,
} from '../lib/ingest/files/write/index.js';
import type { Origin } from '../lib/publish/provenance.js';
import type { TableOptions, TableSchema } from '../lib/publish/table.js';
import { writeText, writeWhole } from './output-file.js';
import { note } from './terminal.js';

interface OutputFlags extends Omit<TableOptions, 'onNote'> {
  readonly out?: string;
  readonly format?: ExportFormat;
}

/** Writes readings that come in time order, and gives the number of rows. */
export type ReadingsWriter = (
  readings: AsyncIterable<ExportedReading>,
  schema: TableSchema,
  origin: Origin,
) => Promise<number>;

/** Each command adds `--out` and `--time-zone`, in its own words. */
export const OUTPUT_FLAGS = {
  '--format <format>': {
    help: "default: by the file's extension, else csv",
    choices: EXPORT_FORMATS,
  },
  '--raw': 'add NAME_raw and NAME_reason, and the readings that were rejected whole',
  '--every <interval>': 'a row for each device and interval, such as 1h, 1d or 1mo',
  '--sum <variables>': { help: 'with --every: sum these, such as rain', parse: names },
  '--on-change <variables>': {
    help: "with --every: weight these by time, or '' for none (default: found from the times)",
    parse: names,
  },
  '--fill <length>': 'add NAME_estimate and NAME_error in gaps up to this long, such as 6h',
};

/** Checks the flags at once, so that a mistake in them is told before the work is done. */
export async function readingsWriter(flags: OutputFlags): Promise<ReadingsWriter> {
  const { out = '-', format = formatOf(out) } = flags;
  if (format === 'parquet' && out === '-' && process.stdout.isTTY) {
    throw new UsageError('Parquet is not text. Name a file with --out.');
  }
  const { checkTableOptions, tableOf } = await import('../lib/publish/table.js');
  const { dataPackage } = await import('../lib/publish/provenance.js');
  checkTableOptions(flags);
  return async (readings, schema, origin) => {
    const limited = { ...schema, limits: origin.config };
    const table = tableOf(readings, limited, { ...flags, onNote: note });
    const described = dataPackage(
      { path: basename(out), format },
      table.columns,
      schema,
      flags,
      origin,
    );
    const metadata = JSON.stringify(described, null, 2);
    const written = await writeWhole(out, (output) =>
      writeTable(table, { format, output, metadata }),
    );
    const beside = `${out.slice(0, out.length - extname(out).length)}.datapackage.json`;
    if (format !== 'parquet' && out !== '-' && lstatSync(out).isFile())
      await writeText(beside, `${metadata}\n`);
    return written;
  };
}

/**
 * Has V8 collect garbage sooner, for a command that streams. By default it sizes the heap for the
 * machine: the young generation grows to 48 MB (192 MB in Node 24), and the old one to four times
 * what is live. Call it before loading large modules, which is when the young generation first grows.
 *
 * Both flags are read at each collection, so they can be set in a running process.
 */
export function keepHeapSmall(): void {
  setFlagsFromString('--semi-space-growth-factor=1');
  setFlagsFromString('--heap-growing-percent=30');
}

function names(text: string, earlier: readonly string[] = []): string[] {
  return [...earlier, ...text.split(',').filter(Boolean)];
}

function formatOf(path: string): ExportFormat {
  const extension = extname(path).slice(1).toLowerCase().replace('ndjson', 'jsonl') || 'csv';
  const format = EXPORT_FORMATS.find((known) => known === extension);
  if (format) return format;
  throw new UsageError(`.${extension} names no format. Add --format ${EXPORT_FORMATS.join(', ')}.`);
}
