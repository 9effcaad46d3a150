import { defeatLedger } from './faults.js';
import { soak } from './soak.js';

test('under faults, with two device types, no reading, value or fact is lost, doubled or counted twice', async () => {
  const report = await soak({ readings: 1000, seed: 1 });
  expect(report.problems).toEqual([]);
  expect(report.stored + report.quarantined).toBe(1000);
  expect(Math.min(report.storedByType.readings, report.storedByType.whole)).toBeGreaterThan(200);
  expect(Math.min(report.values.withheld, report.released)).toBeGreaterThan(10);
  expect(report.lake.rows).toBe(report.stored);
  expect(report.notifications.facts).toBeGreaterThan(100);
  expect(report.incidents.opened).toBeGreaterThan(1);
  expect(report.faultRate).toBeGreaterThan(0.05);
}, 600_000);

test('the soak fails when deduplication is broken', async () => {
  const report = await soak({ readings: 300, seed: 1, sabotage: defeatLedger });
  expect(report.duplicated).toBeGreaterThan(0);
  expect(report.problems).toContain(`duplicated: ${report.duplicated}`);
}, 600_000);
