import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readingsOf } from '../../lib/domain/block.js';
import { encodeFile } from '../../lib/lake/parquet.js';
import { blockOf, configOf } from '../lib/lake/memory.js';
import { scratchFolder } from '../support/cli.js';

const READ = `
import json, sys, pyarrow as pa, pyarrow.parquet as pq
paths = sys.argv[1:]
schema = pa.unify_schemas([pq.read_schema(path) for path in paths])
last = pq.read_metadata(paths[-1])
statistics = last.row_group(0).column(last.schema.names.index("pm2_5")).statistics
print(json.dumps({
    "types": {field.name: str(field.type) for field in schema},
    "rows": pq.read_table(paths, schema=schema).to_pylist(),
    "range": [statistics.min, statistics.max],
    "variables": json.loads(last.metadata[b"weir.variables"]),
}, default=str))
`;

const folder = scratchFolder();

async function write(name: string, variables: object, ...rows: unknown[][]) {
  const block = blockOf(
    1,
    rows.map((values) => ({ values })),
    { variables: Object.keys(variables) },
  );
  const { bytes } = await encodeFile(configOf(variables), readingsOf(block));
  writeFileSync(join(folder, name), bytes);
  return join(folder, name);
}

test("pyarrow reads the lake's files with their types, before and after variables are added", async () => {
  const before = { 'PM2.5': { unit: 'µg/m³' } };
  const after = { ...before, 'CO(GT)': {}, T: { type: 'binary' }, t: { type: 'nominal' } };
  const paths = [
    await write('before.parquet', before, [7]),
    await write('after.parquet', after, [1.5, 2, true, 'é'], [9, null, null, null]),
  ];
  const { types, rows, range, variables } = JSON.parse(
    execFileSync('python', ['-c', READ, ...paths], { encoding: 'utf8' }),
  );
  const upper = variables.find(({ variable }) => variable === 'T').column;

  expect(types).toMatchObject({
    time: 'timestamp[ms, tz=UTC]',
    device: 'string',
    pm2_5: 'double',
    pm2_5_quality: 'int32',
    co_gt: 'double',
    [upper]: 'bool',
    t: 'string',
  });
  expect(rows).toMatchObject([
    { time: '2026-01-05 00:00:00+00:00', pm2_5: 7, co_gt: null },
    { pm2_5: 1.5, co_gt: 2, co_gt_quality: 1, [upper]: true, t: 'é' },
    { pm2_5: 9, co_gt: null, co_gt_quality: 9 },
  ]);
  expect(range).toEqual([1.5, 9]);
  expect(variables[0]).toMatchObject({ variable: 'PM2.5', column: 'pm2_5', unit: 'µg/m³' });
});
