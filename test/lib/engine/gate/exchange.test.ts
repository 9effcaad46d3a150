import fc from 'fast-check';
import { describeSnapshot, exchange } from '../../../../lib/engine/gate/index.js';
import { encodeSnapshot } from '../../../../lib/formats/model/index.js';
import { alone, configure, fleet, noise, rejectedShare, steady } from './rig.js';

const batch = (size: number) => Array.from({ length: size }, () => alone(...steady(0, 0)));
const weight = (rig: ReturnType<typeof fleet>) =>
  rig.snapshot.clusters.reduce((sum, { moments }) => sum + moments.n, 0);

/** Every number in a value, in a fixed order, to seven digits. */
const approximately = (value: unknown) =>
  JSON.stringify(value, (_, part) => {
    if (part instanceof Map) return [...part].sort();
    return typeof part === 'number' ? Number(part.toPrecision(7)) : part;
  });

describe('an exchange', () => {
  test.each(['adaptive', 'paper'] as const)(
    'merges deltas in any order under the %s profile',
    (profile) => {
      const variables = { t: {}, h: {}, mode: { type: 'nominal' as const } };
      const rig = fleet((device) => [...steady(0, 0), `m${device % 3}`], {
        variables,
        gate: { profile },
      });
      const deltas = [1, 5, 40, 300, 2].flatMap((size, part) =>
        rig.deltas(
          Array.from({ length: size }, (_, i) => ({
            device: `d${i % 7}`,
            time: 1000 * part + i,
            values: [noise(i % 3 ? 20 : 30, 0.5), i % 5 ? noise(50, 2) : null, `m${i % 4}`],
          })),
        ),
      );
      const expected = approximately(exchange(rig.config, rig.snapshot, deltas));
      fc.assert(
        fc.property(fc.shuffledSubarray(deltas, { minLength: deltas.length }), (shuffled) => {
          expect(approximately(exchange(rig.config, rig.snapshot, shuffled))).toBe(expected);
        }),
        { numRuns: 20 },
      );
    },
  );

  test('changes neither the snapshot nor the deltas it is given, and nothing without deltas', () => {
    const rig = fleet();
    const deltas = rig.deltas(batch(100));
    const before = approximately([rig.snapshot, deltas]);
    exchange(rig.config, rig.snapshot, deltas);
    expect(approximately([rig.snapshot, deltas])).toBe(before);
    expect(encodeSnapshot(exchange(rig.config, rig.snapshot, []))).toEqual(
      encodeSnapshot(rig.snapshot),
    );
  });

  test('counts each accepted reading once, from a gate with an older snapshot too', () => {
    const rig = fleet(steady, { gate: { profile: 'paper' } });
    const late = rig.deltas(batch(100));
    rig.run(500);
    const before = weight(rig);
    rig.snapshot = exchange(rig.config, rig.snapshot, late);
    expect(weight(rig) - before).toBeCloseTo(late[0].judged - late[0].outliers, 6);
  });

  test('passes over a delta that was made on other axes', () => {
    const [rig, other] = [fleet(), fleet(() => [noise(1e6), noise()])];
    expect(exchange(rig.config, rig.snapshot, other.deltas([alone(1e6, 0)]))).toEqual(rig.snapshot);
  });

  test('leaves a learner with nothing once it is drained', () => {
    const gate = fleet().gate();
    const learner = gate.learner();
    learner.add(alone(20, 50), gate.judge(alone(20, 50), null, null));
    expect([learner.drain().length, learner.drain().length]).toEqual([1, 0]);
  });
});

describe('under a live snapshot', () => {
  test.each(['adaptive', 'frozen', 'paper'] as const)(
    'a new partition receives readings (%s)',
    (profile) => {
      const rig = fleet(steady, { partitions: ['a', 'b'], gate: { profile } });
      rig.config = configure({ partitions: ['new', 'a', 'b'], gate: { profile } });
      for (const verdicts of [rig.run(500, steady, Infinity), rig.run(2000)]) {
        expect(verdicts.filter(({ partition }) => partition === 'new').length).toBeGreaterThan(
          0.1 * verdicts.length,
        );
        expect(rejectedShare(verdicts)).toBeLessThan(0.03);
      }
    },
  );

  test("a removed partition's readings are still normal", () => {
    const rig = fleet((device) => [noise(10 * (device % 2)), noise()], { partitions: ['a', 'b'] });
    rig.config = configure({ partitions: ['b'] });
    const verdicts = rig.run(1000);
    expect(new Set(verdicts.map(({ partition }) => partition ?? 'b'))).toEqual(new Set(['b']));
    expect(rejectedShare(verdicts)).toBeLessThan(0.03);
  });

  test('reordering partitions and variables changes no verdict', () => {
    const rig = fleet();
    const readings = batch(300);
    const before = readings.map((reading) => rig.gate().judge(reading, null, null).partition);
    rig.config = configure({
      partitions: ['west', 'east', 'south', 'north'],
      variables: { humidity: {}, temperature: { unit: '°C' } },
    });
    expect(
      readings.map(
        ({ values }) => rig.gate().judge(alone(...values.toReversed()), null, null).partition,
      ),
    ).toEqual(before);
  });

  test.each(['adaptive', 'frozen'] as const)(
    'a new variable comes to be judged, and a removed one is forgotten (%s)',
    (profile) => {
      const rig = fleet(steady, { gate: { profile } });
      rig.config = configure({ variables: { pressure: {}, humidity: {} }, gate: { profile } });
      const source = () => [noise(1013, 3), noise(50, 2)];
      expect(describeSnapshot(rig.config, rig.snapshot).learning).toEqual(['pressure']);
      expect(rejectedShare(rig.run(2000, source))).toBeLessThan(0.03);
      expect(rig.snapshot.axes.map(({ name }) => name)).toEqual(['humidity', 'pressure']);
      expect(rig.one(1100, 50).detail).toMatch(/^pressure 1100 where/);
    },
  );

  test('a variable whose unit changes is learned anew', () => {
    const rig = fleet();
    rig.config = configure({ variables: { temperature: { unit: '°F' }, humidity: {} } });
    expect(rejectedShare(rig.run(1000, () => [noise(68), noise(50, 2)]))).toBeLessThan(0.03);
    expect(rig.one(20, 50).verdict).toBe('rejected');
  });
});
