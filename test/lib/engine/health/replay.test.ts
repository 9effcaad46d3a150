import { range } from '../../../../lib/collections.js';
import { clamp } from '../../../../lib/maths/numbers.js';
import { MINUTE } from '../../../../lib/time.js';
import { incidentMisses, incidentsIn } from '../../../support/cases/incidents.js';
import { generateCase } from '../../../support/cases/index.js';
import { normals } from '../../../support/normals.js';

/** Each kind of fault, and four sound fleets. */
const CASES = [
  ...['dead-sensor', 'stuck-in-range', 'lasting-offset', 'loose-wire', 'slow-drift'],
  ...['falls-silent', 'loses-a-variable', 'healthy', 'fleet-steps-together', 'backlog'],
  'saturating-humidity',
];

test.each(CASES)('%s has the incidents that it calls for', (name) => {
  const own = generateCase(name, 1);
  expect(incidentMisses(incidentsIn(own, { enforce: 'value' }), own.fault ?? null)).toEqual([]);
});

test('a drift stays one open incident while its peers are away', () => {
  const noise = normals();
  const rows = range(16 * 48).flatMap((step) => {
    const day = step / 48;
    const present = range(day > 10 && day < 11.5 ? 2 : 5);
    return present.map((d) => {
      const drift = d === 0 ? 1.5 * clamp(day - 5, 0, 3) : 0;
      const value = noise(20 + 0.2 * d + drift + 2 * Math.sin(2 * Math.PI * day), 0.1);
      const time = Date.UTC(2026, 0, 1) + step * 30 * MINUTE;
      return { reading: { device: `d${d}`, time, values: [+value.toFixed(2)] }, labels: [] };
    });
  });
  const found = incidentsIn({ variables: { t: {} }, rows, warmup: 100 }, { enforce: 'value' });
  expect(found.filter(({ variable }) => variable)).toMatchObject([
    { device: 'd0', kind: 'drifting', closedAt: null },
  ]);
});

describe('silence in a file', () => {
  const at = (step: number) => Date.UTC(2026, 0, 1) + step * 5 * MINUTE;
  const fleet = range(300).flatMap((step) =>
    ['a', 'b', 'c'].map((device) => ({ device, step, time: at(step), values: [Math.sin(step)] })),
  );
  const found = (readings: typeof fleet, enforce: 'value' | 'reading' = 'value') => {
    const rows = readings.map((reading) => ({ reading, labels: [] }));
    return incidentsIn({ variables: { x: {} }, rows, warmup: 100 }, { enforce });
  };
  const holed = fleet.filter(({ device, step }) => device !== 'b' || step < 150 || step >= 200);

  test.each(['value', 'reading'] as const)('is found by %s, past a far-future time', (enforce) => {
    const rows = holed.with(90, { ...holed[90], time: at(1e6) });
    expect(found(rows, enforce)).toMatchObject([
      { device: 'b', kind: 'silent', startedAt: at(149), closedAt: at(200) },
    ]);
  });

  const byDevice = (size: number) =>
    fleet.toSorted(
      (p, q) =>
        Math.floor(p.step / size) - Math.floor(q.step / size) || p.device.localeCompare(q.device),
    );
  test.each([
    ['a gap in the whole file', fleet.filter(({ step }) => step < 150 || step >= 200)],
    ['a file sorted by device', byDevice(300)],
    ['several such files', byDevice(100)],
    ['hourly batches', byDevice(12)],
    ['a file with the newest first', fleet.toReversed()],
  ])('is not made by %s', (_, rows) => expect(found(rows)).toEqual([]));

  test('is found between hourly batches', () => {
    const rows = byDevice(12).filter(({ device, step }) => device !== 'b' || step < 144);
    expect(found(rows)).toMatchObject([{ device: 'b', kind: 'silent', closedAt: null }]);
  });

  test('is found in a fleet of two', () => {
    expect(found(holed.filter(({ device }) => device !== 'c'))).toMatchObject([
      { closedAt: at(200) },
    ]);
  });

  test('is not made by a stopped clock', () => {
    const rows = fleet.map((row) =>
      row.device === 'b' && row.step > 150 ? { ...row, time: at(150) } : row,
    );
    expect(found(rows)).toMatchObject([{ device: 'b', kind: 'clock' }]);
  });
});
