import fc from 'fast-check';
import { shardOf, timeKey, timeOfKey } from '../../../lib/aws/format.js';
import { packLedger, recordable, unpackLedger } from '../../../lib/aws/ledger-format.js';
import { hash53 } from '../../../lib/hash.js';
import { slug } from '../../../lib/names.js';

const time = fc.integer({ min: Date.UTC(1000, 0), max: Date.UTC(9999, 0) });

test('time keys sort as their times do, before 1970 too', () => {
  fc.assert(
    fc.property(time, time, (a, b) => {
      expect(timeKey(a) < timeKey(b)).toBe(a < b);
      expect(timeOfKey(`${timeKey(a)}suffix`)).toBe(a);
    }),
  );
});

test('ledger entries come back exactly as they were recorded', () => {
  const score = fc.option(fc.double({ min: 0, max: 1e9, noNaN: true }));
  const verdict = fc.oneof(
    fc.record({ verdict: fc.constant('accepted'), partition: fc.string(), score }),
    fc.record({
      verdict: fc.constant('rejected'),
      reason: fc.string(),
      detail: fc.string(),
      score,
    }),
  );
  const entry = fc.record({
    time,
    print: fc.maxSafeNat(),
    source: fc.string(),
    index: fc.nat(),
    run: fc.nat(),
    verdict: verdict.map((given) =>
      recordable({ partition: null, reason: null, detail: null, ...given }),
    ),
  });
  fc.assert(
    fc.property(fc.array(entry), (entries) => {
      expect(unpackLedger(packLedger(entries, [NaN]))).toEqual({ entries, rest: [NaN] });
    }),
  );
});

test('the hash that stored keys and resource names are made from never changes', () => {
  expect([hash53('mote-1'), shardOf('mote-1'), slug('floor-1')]).toEqual([
    3301544977005327,
    7,
    'floor1_j1e34s',
  ]);
});
