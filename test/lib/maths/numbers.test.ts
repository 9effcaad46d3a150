import fc from 'fast-check';
import { count } from '../../../lib/model/wording.js';
import { medianOf, medianStep, quantile, sorted } from '../../../lib/maths/numbers.js';

it('finds the median that sorting finds', () => {
  const value = fc.oneof(fc.integer(), fc.constantFrom(NaN, Infinity, 0.5));
  fc.assert(
    fc.property(fc.array(value, { maxLength: 100, size: 'max' }), (values) => {
      const ascending = sorted(values);
      const median = ascending.length >= 3 ? quantile(ascending, 0.5) : undefined;
      expect(medianOf(values, Number, 3)).toBe(median);
    }),
  );
});

test.each([0, 999, 1000, -123_456, 12_345_678, 1234.567, 1 / 3])(
  'marks the thousands of %d',
  (value) => {
    expect(count(value)).toBe(value.toLocaleString('en-US'));
  },
);

test('the median step is not misled by a gap, or by readings that share a time', () => {
  expect(medianStep([0, 0, 0, 60, 60, 60, 120, 120, 120, 9000])).toBe(60);
  expect(medianStep([5, 5])).toBeUndefined();
});
