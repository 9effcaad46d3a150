import { ByteWriter, ParquetWriter, type SchemaElement } from 'hyparquet-writer';
import { WeirError } from '../../errors.js';
import { quote } from '../../payloads/problem.js';
import type { ExportColumn, ExportedReading, Format } from './record.js';

/** A row group is held in memory until it is written. */
const CELLS_PER_GROUP = 500_000;

const TYPES: Record<ExportColumn['type'], Omit<SchemaElement, 'name'>> = {
  time: {
    type: 'INT64',
    converted_type: 'TIMESTAMP_MILLIS',
    logical_type: { type: 'TIMESTAMP', isAdjustedToUTC: true, unit: 'MILLIS' },
  },
  number: { type: 'DOUBLE' },
  code: { type: 'INT32' },
  boolean: { type: 'BOOLEAN' },
  text: { type: 'BYTE_ARRAY', converted_type: 'UTF8' },
};

export const parquet: Format = async function* (batches, columns) {
  const bytes = new ByteWriter();
  const schema: SchemaElement[] = [
    { name: 'reading', num_children: columns.length },
    ...columns.map(({ name, type }) => ({
      name,
      repetition_type: 'OPTIONAL' as const,
      ...TYPES[type],
    })),
  ];
  const file = new ParquetWriter({ writer: bytes, schema });
  const takeBytes = (): Uint8Array => {
    const taken = bytes.getBytes().slice();
    bytes.index = 0;
    return taken;
  };

  const group: ExportedReading[] = [];
  const writeGroup = async (): Promise<void> => {
    const readings = group.splice(0);
    const columnData = columns.map((column) => ({
      name: column.name,
      data: readings.map((reading) => cellOf(column, reading)),
    }));
    await file.write({ columnData, rowGroupSize: readings.length });
  };
  for await (const batch of batches) {
    if (group.push(...batch) * columns.length < CELLS_PER_GROUP) continue;
    await writeGroup();
    yield takeBytes();
  }
  await writeGroup();
  await file.finish();
  yield takeBytes();
};

function cellOf({ name, type, read }: ExportColumn, reading: ExportedReading): unknown {
  const value = read(reading);
  if (value === null) return null;
  if (type === 'time') return new Date(reading.time);
  if (type === 'text') return String(value);
  if (type === 'code' || typeof value === type) return value;
  throw new WeirError(
    `${name} had another type when ${quote(value)} was stored, and a Parquet column has only one. Export a later time range, or to CSV or JSON Lines.`,
  );
}
