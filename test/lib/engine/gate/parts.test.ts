import { fleet, steady } from './rig.js';

const reading = (...values: number[]) => ({ device: 'd0', time: Date.UTC(2026, 0, 1, 3), values });

test('assessing changes nothing, and gives its findings as data', () => {
  const rig = fleet(steady, { variables: { t: { flatline: 5 }, h: { min: 0, max: 100 } } });
  rig.run(500);
  const [gate, history] = [rig.gate(), rig.histories.of({ device: 'd0' })!];
  const before = JSON.stringify(history);

  const first = gate.assess(reading(35, 50), history);
  expect(gate.assess(reading(20, 120), history).findings).toMatchObject([
    { variable: 'h', quality: 'bad', reason: 'range', value: 120, expected: [0, 100] },
  ]);
  expect(gate.assess(reading(35, 50), history)).toEqual(first);
  expect(first.findings).toMatchObject([{ variable: 't', value: 35 }]);
  expect(JSON.stringify(history)).toBe(before);

  gate.update(history, first);
  expect(JSON.stringify(history)).not.toBe(before);
});
