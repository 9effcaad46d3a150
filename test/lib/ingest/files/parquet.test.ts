import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { parquetWriteBuffer } from 'hyparquet-writer';
import { WeirError } from '../../../../lib/errors.js';
import { fileReader } from './support.js';

const read = fileReader();
const TEN = Date.parse('2024-03-01T10:00:00Z');

/** Each column is its schema element and its data. */
function parquet(columns, options = {}) {
  const entries = Object.entries(columns);
  const schema = [
    { name: 'root', num_children: entries.length },
    ...entries.map(([name, [element]]) => ({ name, repetition_type: 'OPTIONAL', ...element })),
  ];
  const columnData = entries.map(([name, [, data]]) => ({ name, data }));
  return Buffer.from(parquetWriteBuffer({ columnData, schema, ...options }));
}
const DOUBLE = { type: 'DOUBLE' };
const TEXT = { type: 'BYTE_ARRAY', converted_type: 'UTF8' };
const timestamp = (unit, isAdjustedToUTC) => ({
  type: 'INT64',
  logical_type: { type: 'TIMESTAMP', unit, isAdjustedToUTC },
});

it('reads each type as the value that was meant', async () => {
  const { rows } = await read(
    parquet({
      time: [timestamp('NANOS', true), [BigInt(TEN) * 1_000_000n]],
      sensor_id: [{ type: 'INT64' }, [9007199254740993n]],
      float: [{ type: 'FLOAT' }, [21.3]],
      long: [{ type: 'INT64' }, [-5n]],
      decimal: [{ type: 'INT32', converted_type: 'DECIMAL', scale: 2, precision: 6 }, [12.25]],
      on: [{ type: 'BOOLEAN' }, [true]],
      mode: [TEXT, ['eco']],
    }),
  );
  expect(rows).toEqual([
    { row: 1, time: TEN, device: '9007199254740993', values: [21.3, -5, 12.25, true, 'eco'] },
  ]);
});

test.each([
  [true, '2024-03-01T10:00:00.000Z'],
  [false, '2024-03-01T09:00:00.000Z'],
])('applies --time-zone only to a wall-clock time (UTC: %s)', async (isUtc, time) => {
  const content = parquet({ time: [timestamp('MILLIS', isUtc), [BigInt(TEN)]], x: [DOUBLE, [1]] });
  expect((await read(content, { timeZone: 'Europe/Berlin' })).times).toEqual([time]);
});

it('gives back any numbers, however they are grouped and compressed', async () => {
  const numbers = fc.array(fc.option(fc.double({ min: -1e300, max: 1e300 })), { minLength: 1 });
  const codec = fc.constantFrom('SNAPPY', 'GZIP', 'UNCOMPRESSED');
  await fc.assert(
    fc.asyncProperty(numbers, fc.nat(4), codec, fc.boolean(), async (x, size, codec, isGzipped) => {
      const content = parquet(
        { x: [DOUBLE, x], y: [DOUBLE, x.map(() => 1)] },
        { rowGroupSize: size + 1, codec, compressors: { GZIP: gzipSync } },
      );
      const settings = { variables: { x: {}, y: {} } };
      const { values } = await read(isGzipped ? gzipSync(content) : content, {}, settings);
      expect(values).toEqual(x.map((x) => [x === null || Number.isNaN(x) ? null : x + 0, 1]));
    }),
    { seed: 1, numRuns: 40 },
  );
});

it('refuses a file that is cut short anywhere', async () => {
  const content = parquet({ x: [DOUBLE, [1, 2, 3]] });
  for (let length = 4; length < content.length; length += 7) {
    await expect(read(content.subarray(0, length))).rejects.toBeInstanceOf(WeirError);
  }
});

it('pivots a table with a row for each value', async () => {
  const { rows } = await read(
    parquet({
      time: [timestamp('MILLIS', true), [BigInt(TEN), BigInt(TEN)]],
      variable: [TEXT, ['t', 'T']],
      value: [DOUBLE, [1, 2]],
    }),
  );
  expect(rows).toMatchObject([{ time: TEN, values: [1, 2] }]);
});

it('names a device whose id is bytes in hexadecimal', async () => {
  const mac = [{ type: 'FIXED_LEN_BYTE_ARRAY', type_length: 2 }, [new Uint8Array([1, 200])]];
  expect((await read(parquet({ mac, x: [DOUBLE, [1]] }))).rows).toMatchObject([{ device: '01c8' }]);
});

it('takes a header that starts with PAR1 for text', async () => {
  expect((await read('PAR1,PAR2\n1,2\n')).names).toEqual(['PAR1', 'PAR2']);
});
