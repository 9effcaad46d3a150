import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFolder, weir } from '../../support/cli.js';

const cwd = scratchFolder();

test('the demo shows a summary, an incident that opens and closes, the partitions and the values that were marked', async () => {
  const { status, stdout } = await weir(['demo'], { cwd });
  expect(status).toBe(0);
  expect(stdout).toMatch(/Summary of mote-1.*\n +(temperature|humidity) /);
  expect(stdout).toMatch(/^Incident\. Open: (mote-\d \w+) .*^Incident\. Closed: \1 /ms);
  expect(stdout).toContain('3,840 readings');
  expect(stdout).toMatch(/^p1 +[\d,]+ +[\d.]+ ± [\d.]+ +[\d.]+ ± [\d.]+$/m);
  expect(stdout).toMatch(/^Values: [\d,]+ withheld, [\d,]+ stored as suspect$/m);
  expect(stdout).toMatch(/^humidity +\w+ +(withheld|stored as suspect) +[\d,]+$/m);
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

test('a file too short for a warm-up is counted whole, its repeated rows too', async () => {
  const rows = ['2026-01-05,a,1.5', '2026-01-06,a,2.5', '2026-01-07,a,NA'];
  writeFileSync(join(cwd, 'tiny.csv'), ['time,device,level', ...rows, ...rows].join('\n'));
  const { stdout } = await weir(['demo', 'tiny.csv', '--json'], { cwd });
  expect(JSON.parse(stdout)).toMatchObject({ rows: 6, accepted: 4, invalid: 2 });
});
