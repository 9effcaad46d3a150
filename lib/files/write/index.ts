import type { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { exportColumns, type ExportedReading, type ExportSchema, type Format } from './record.js';

export type { ExportedReading } from './record.js';

export const EXPORT_FORMATS = ['csv', 'jsonl', 'parquet'] as const;

export type ExportFormat = (typeof EXPORT_FORMATS)[number];

export interface ExportOptions extends ExportSchema {
  readonly format: ExportFormat;
  /** It is ended afterwards, unless it is standard output. */
  readonly output: Writable;
}

const BATCH_READINGS = 1000;

/** Streams readings to a file, no faster than it takes them, and gives their number. */
export async function writeReadings(
  readings: AsyncIterable<ExportedReading>,
  { format, output, ...schema }: ExportOptions,
): Promise<number> {
  let written = 0;
  async function* batches(): AsyncGenerator<ExportedReading[]> {
    const batch: ExportedReading[] = [];
    for await (const reading of readings) {
      written++;
      if (batch.push(reading) === BATCH_READINGS) yield batch.splice(0);
    }
    if (batch.length > 0) yield batch;
  }
  const write = await load(format);
  await pipeline(write(batches(), exportColumns(schema)), output);
  return written;
}

async function load(format: ExportFormat): Promise<Format> {
  if (format === 'parquet') return (await import('./parquet.js')).parquet;
  return (await import('./text-formats.js'))[format];
}
