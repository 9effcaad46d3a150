import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFolder, weir } from '../../support/cli.js';

const cwd = scratchFolder();

test('the demo shows a summary, the partitions and rejections with their reasons', async () => {
  const { status, stdout } = await weir(['demo'], { cwd });
  expect(status).toBe(0);
  expect(stdout).toMatch(/Summary of mote-1.*\n +(temperature|humidity) /);
  expect(stdout).toContain('3,840 readings');
  expect(stdout).toMatch(/^north +[\d,]+ +[\d.]+ ± [\d.]+ +[\d.]+ ± [\d.]+$/m);
  expect(stdout).toMatch(/mote-1 +outlier +.* where .* was expected/);
});

test("a short file's rows all come back from the tables, those without a device or time too", async () => {
  const rows = Array.from(
    { length: 60 },
    (_, i) => `${20 + (i % 7) / 10},${['Low', 'High'][i % 2]}`,
  );
  writeFileSync(join(cwd, 'short.csv'), ['level,load', ...rows, '1,2,3,4'].join('\n'));
  const { stdout } = await weir(['demo', 'short.csv', '--once', '--json'], { cwd });
  const outcome = JSON.parse(stdout);
  expect(outcome).toMatchObject({ rows: 61, invalid: 1 });
  expect(outcome.partitions.reduce((sum, { count }) => sum + count, outcome.rejected)).toBe(60);
});

test('a file too short for any warm-up is refused before anything starts', async () => {
  writeFileSync(join(cwd, 'tiny.csv'), 'level\n1\n2.5\n');
  const { status, stderr } = await weir(['demo', 'tiny.csv'], { cwd });
  expect(status).toBe(1);
  expect(stderr).toContain('needs 10 readable rows, and the file has 2');
});
