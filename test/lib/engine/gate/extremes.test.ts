import fc from 'fast-check';
import { decodeSnapshot, encodeSnapshot } from '../../../../lib/formats/model/index.js';
import { normals } from '../../../support/normals.js';
import { anyFinite } from '../../../support/numbers.js';
import { configure, fleet, rejectedShare } from './rig.js';

const DEVICES = 4;
const WARM_UP = 200;

function numbersIn(part: unknown): number[] {
  if (typeof part === 'number') return [part];
  if (!part || typeof part !== 'object') return [];
  return (part instanceof Map ? [...part.values()] : Object.values(part)).flatMap(numbersIn);
}

test('no finite values, at any time and in any mode, leave the model or a sensor blind', () => {
  const scenario = fc.record({
    gate: fc.record({
      profile: fc.constantFrom('adaptive', 'frozen'),
      enforce: fc.constantFrom('reading', 'value'),
      observeOnly: fc.boolean(),
    }),
    /** Whether `level` is judged only from the end of the warm-up, when the model knows nothing of it. */
    isNew: fc.boolean(),
    /** By the reading that they come in: a device's first few, or the first few after the warm-up. */
    wild: fc.array(
      fc.tuple(fc.constantFrom(0, WARM_UP), fc.nat(5 * DEVICES), anyFinite.filter(isExtreme)),
      { minLength: 1, maxLength: 4 },
    ),
  });
  fc.assert(
    fc.property(scenario, ({ gate, isNew, wild }) => {
      const noise = normals();
      const wildAt = new Map(wild.map(([start, offset, value]) => [start + offset, value]));
      const usual = (i: number) => [
        noise(0, 1),
        1000 + i + noise(0, 0.2),
        noise(90, 5),
        noise(50, 2),
      ];
      const source = (_: number, i: number) =>
        usual(i).map((value, column) => (column < 3 ? (wildAt.get(i) ?? value) : value));
      const settings = (weight: number) => ({
        gate: { ...gate, warmup: WARM_UP },
        variables: {
          level: { weight },
          total: { type: 'counter' },
          heading: { type: 'angle' },
          other: {},
        },
      });
      const rig = fleet(source, settings(isNew ? 0 : 1), DEVICES);
      rig.config = configure(settings(1));
      rig.run(400);

      const { axes, clusters, steps, scores, peers } = decodeSnapshot(encodeSnapshot(rig.snapshot));
      expect(numbersIn([axes, clusters, steps, scores, peers]).every(Number.isFinite)).toBe(true);
      expect(rejectedShare(rig.run(100))).toBeLessThan(0.1);
      for (let device = 0; device < DEVICES; device++) {
        const { sensors } = rig.histories.of({ device: `d${device}` });
        const learned = sensors.flatMap(({ low, high, largeStep }) => [-low, high, largeStep]);
        expect(Math.max(...learned)).toBeLessThan(1e4);
        const faulty = rig.one(1000, 1e7, 90, 50).findings.filter((f) => f.quality === 'bad');
        expect(faulty.map(({ variable }) => variable)).toEqual(['level', 'total']);
      }
    }),
    { seed: 1, numRuns: 20 },
  );
});

function isExtreme(value: number): boolean {
  return Math.abs(value) > 1e20 || Math.abs(value) < 1e-20;
}
