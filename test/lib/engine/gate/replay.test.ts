import fc from 'fast-check';
import { describeSnapshot } from '../../../../lib/engine/gate/index.js';
import { decodeSnapshot, encodeSnapshot } from '../../../../lib/formats/model/index.js';
import { Replay, type Decision } from '../../../../lib/run/replay.js';
import { configure } from './rig.js';

const maybe = <T>(value: fc.Arbitrary<T>) => fc.option(value, { freq: 4 });
const number = fc.oneof(
  fc.double({ noNaN: true, noDefaultInfinity: true }),
  fc.integer({ min: 0, max: 3 }),
);
const reading = fc.record({
  device: maybe(fc.constantFrom('a', 'b', 'c', '__proto__')),
  time: maybe(fc.nat()),
  values: fc.tuple(
    maybe(number),
    maybe(number),
    maybe(fc.constantFrom('Low', 'High')),
    maybe(fc.string()),
    maybe(fc.boolean()),
  ),
});
const unreadable = fc.constant({
  device: null,
  time: null,
  reason: 'malformed',
  detail: 'is not JSON',
});

test('whatever the readings, each gets one sound verdict, in order', () => {
  const rows = fc.array(fc.oneof({ arbitrary: reading, weight: 9 }, unreadable), {
    maxLength: 200,
    size: 'max',
  });
  const profiles = fc.constantFrom('adaptive', 'frozen', 'paper');
  fc.assert(
    fc.property(rows, profiles, fc.integer({ min: 1, max: 12 }), (inputs, profile, count) => {
      const config = configure({
        partitions: Array.from({ length: count }, (_, k) => `p${k}`),
        variables: {
          x: {},
          y: { weight: 0.5 },
          load: { type: 'ordinal', levels: ['Low', 'High'] },
          mode: { type: 'nominal' },
          on: { type: 'binary' },
        },
        gate: { profile, warmup: 10 + 5 * count },
      });
      const decisions: Decision[] = [];
      const replay = new Replay(config, { exchangeEvery: 7, onDecision: (d) => decisions.push(d) });
      for (const input of inputs) replay.push(input);
      replay.finish();

      expect(decisions.map(({ row }) => row)).toEqual(inputs.map((_, i) => i + 1));
      const unsound = decisions.filter(
        ({ verdict: { verdict, score, detail } }) =>
          !Number.isFinite(score ?? 0) ||
          (verdict !== 'accepted' && /^$|NaN|undefined|Infinity/.test(detail)),
      );
      expect(unsound.map(({ verdict }) => verdict)).toEqual([]);
      if (!replay.snapshot) return;
      const stored = decodeSnapshot(encodeSnapshot(replay.snapshot));
      expect(describeSnapshot(config, stored).threshold).toBeGreaterThan(0);
    }),
    { numRuns: 40 },
  );
});
