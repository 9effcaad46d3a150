import fc from 'fast-check';
import { hash53 } from '../../../lib/hash.js';
import { slug } from '../../../lib/names.js';
import { shardOf, timeKey, timeOfKey } from '../../../lib/formats/keys.js';

const time = fc.integer({ min: Date.UTC(1000, 0), max: Date.UTC(9999, 0) });

test('time keys sort as their times do, before 1970 too', () => {
  fc.assert(
    fc.property(time, time, (a, b) => {
      expect(timeKey(a) < timeKey(b)).toBe(a < b);
      expect(timeOfKey(`${timeKey(a)}suffix`)).toBe(a);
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
