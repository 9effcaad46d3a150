import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Decision } from '../../../lib/run/replay.js';
import { createReport } from '../../../cli/report/index.js';
import { Reservoir } from '../../../cli/report/reservoir.js';
import type { Report } from '../../../cli/web/data.js';
import { seededRandom } from '../../../lib/maths/random.js';
import { range } from '../../../lib/collections.js';
import { parseConfig, type ConfigInput } from '../../../lib/config/config.js';
import type { Verdict } from '../../../lib/model/reading.js';
import { Tally } from '../../../lib/model/tally/tally.js';
import { scratchFolder, weir } from '../../support/cli.js';
import { PLANT, START } from '../../support/fleet.js';

const folder = scratchFolder();
const REJECTED: Verdict = {
  verdict: 'rejected',
  partition: null,
  score: 9,
  reason: 'outlier',
  detail: 'too hot',
};
const ACCEPTED: Verdict = {
  verdict: 'accepted',
  partition: 'north',
  score: 0,
  reason: null,
  detail: null,
};

function dataOf(html: string): Report {
  return JSON.parse(/<script id="data"[^>]*>(.*?)<\/script>/s.exec(html)![1]);
}

async function reportOf(
  input: ConfigInput,
  rows: number,
  make: (row: number) => [Decision['reading'], Verdict],
  { ratedRows }: { ratedRows?: number } = { ratedRows: 50 },
) {
  const config = parseConfig(input);
  const [report, tally] = [
    createReport({ config, source: 'made.csv', ratedRows }),
    new Tally(config),
  ];
  for (let row = 1; row <= rows; row++) {
    const [reading, verdict] = make(row);
    tally.add(verdict, reading.values);
    report.observe({ row, reading, verdict, gate: null } satisfies Decision);
  }
  const path = join(folder, 'made.html');
  await report.write(path, tally.outcome(), [], []);
  return readFileSync(path, 'utf8');
}

describe('weir replay --report', () => {
  const random = seededRandom(7);
  const noise = () => (random() + random() + random()).toFixed(4);
  const input = join(folder, 'noise.csv');
  beforeAll(() =>
    writeFileSync(
      input,
      ['a,b,c', ...range(4000).map(() => range(3).map(noise).join())].join('\n'),
    ),
  );

  async function replay(rate: string) {
    const path = join(folder, 'noise.html');
    const { stdout } = await weir([
      'replay',
      input,
      '--json',
      '--report',
      path,
      '--reject-rate',
      rate,
    ]);
    return { outcome: JSON.parse(stdout), html: readFileSync(path, 'utf8') };
  }

  let own: Awaited<ReturnType<typeof replay>>;
  beforeAll(async () => void (own = await replay('0.03')));

  test('gives the same bytes again, with no path in them', async () => {
    expect((await replay('0.03')).html === own.html).toBe(true);
    expect(own.html.includes(folder)).toBe(false);
  });

  test('repeats what the run said of the file', () => {
    expect(dataOf(own.html).notes).toContainEqual(expect.stringContaining('3 numeric variables'));
  });

  test("counts this run's marked readings exactly, and another rate's too", async () => {
    const other = await replay('5%');
    const { rates } = dataOf(own.html);
    const at = (setting: number) => rates.find(({ rate }) => rate === setting)!.rejected;
    const marked = ({ outcome }) => outcome.suspect;
    expect(at(0.03)).toBe(marked(own));
    expect(at(0.05)).toBe(marked(other));
    const counts = rates.map(({ rejected }) => rejected);
    expect(counts).toEqual(counts.toSorted((a, b) => a - b));
  });
});

test('a million rows from 5,000 devices give exact counts, in under 3 MB', async () => {
  const html = await reportOf(PLANT, 1_000_000, (row) => {
    const isLateFault = row > 900_000 && row % 5000 === 4321;
    const reading = { device: `d${row % 5000}`, time: START + row, values: [row / 7, row / 3] };
    return [reading, isLateFault || row % 101 === 0 ? REJECTED : ACCEPTED];
  });
  expect(Buffer.byteLength(html)).toBeLessThan(3e6);

  const { activity, outcome, devices, deviceCount, accepted, ratedRows } = dataOf(html);
  expect(ratedRows).toBe(50);
  expect(activity.reduce((sum, { rejected }) => sum + rejected, 0)).toBe(outcome.rejected);
  expect(activity.map(({ from }) => from)).toEqual([
    0,
    ...activity.slice(0, -1).map(({ to }) => to),
  ]);
  expect(activity.at(-1)?.to).toBe(1_000_000);
  expect(accepted.at(-1)?.row).toBeGreaterThan(990_000);
  expect(deviceCount).toBe(5000);
  expect(devices[0]).toMatchObject({ device: 'd4321', run: 20 });
  expect(devices[0].series.length).toBeGreaterThan(10);
});

test('other reject rates are tried on the first 200,000 rows', async () => {
  const invalid: Verdict = { ...REJECTED, verdict: 'invalid', reason: 'malformed' };
  const unreadable = { device: null, time: null, reason: 'malformed', detail: 'not JSON' } as const;
  const html = await reportOf(PLANT, 200_001, () => [unreadable, invalid], {});
  expect(dataOf(html).ratedRows).toBe(200_000);
});

test('one refusal of its kind is listed among thousands of another', async () => {
  const html = await reportOf(PLANT, 20_000, (row) => [
    { device: null, time: null, values: [1, 2] },
    row === 12_345 ? { ...REJECTED, verdict: 'invalid', reason: 'malformed' } : REJECTED,
  ]);
  expect(dataOf(html).refused).toContainEqual(expect.objectContaining({ row: 12_345 }));
});

test('the widest rows with the longest names are thinned to under 3 MB', async () => {
  const long = (i: number) => String(i).padEnd(256, '<');
  const variables = Object.fromEntries(
    range(128).map((i) => [long(i), { type: 'nominal' as const }]),
  );
  const values = range(128).map(long);
  const html = await reportOf({ ...PLANT, variables }, 4000, (row) => [
    { device: long(row % 30), time: null, values },
    row % 7 === 0 ? REJECTED : ACCEPTED,
  ]);
  expect(Buffer.byteLength(html)).toBeLessThan(3e6);
  expect(dataOf(html).accepted[0].values).toEqual(values);
});

test('any first part of a reservoir is a fair sample of the stream', () => {
  const random = seededRandom(1);
  const firsts = range(10).map(() => 0);
  for (let trial = 0; trial < 10_000; trial++) {
    const reservoir = new Reservoir<number>(4, random);
    for (const item of range(10)) reservoir.offer(() => item);
    if (new Set(reservoir.items).size === 4) firsts[reservoir.items[0]]++;
  }
  for (const count of firsts) expect(Math.abs(count - 1000)).toBeLessThan(120);
});
