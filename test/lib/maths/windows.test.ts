import fc from 'fast-check';
import { Matrix, solve } from 'ml-matrix';
import { range } from '../../../lib/collections.js';
import { solveBanded } from '../../../lib/maths/banded.js';
import { binned, boost } from '../../../lib/maths/boosting.js';
import { Forest } from '../../../lib/maths/forest.js';
import { seededRandom } from '../../../lib/maths/random.js';
import { RunningMeans, runningPeaks, runningQuantiles } from '../../../lib/maths/windows.js';

test('running summaries are those of each window by itself', () => {
  const series = fc.array(fc.integer({ min: -5, max: 5 }), { minLength: 1, maxLength: 60 });
  const property = fc.property(series, fc.integer({ min: 1, max: 12 }), (given, width) => {
    const values = Float32Array.from(given);
    const { least, median, most } = runningQuantiles(values, width);
    const [peaks, means] = [runningPeaks(values, width), new RunningMeans(values)];
    given.forEach((_, i) => {
      const own = given.slice(Math.max(i - width + 1, 0), i + 1).sort((a, b) => a - b);
      expect([least[i], median[i], most[i]]).toEqual([own[0], own[own.length >> 1], own.at(-1)]);
      expect(peaks[i]).toBe(given.lastIndexOf(own.at(-1), i));
      expect(means.of(i - width + 1, i)).toBeCloseTo(own.reduce((a, b) => a + b) / own.length);
    });
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});

test.each([0, 1, 3, 9])('a system with a band of %d is solved as a full one is', (band) => {
  const random = seededRandom(band);
  const full = Matrix.eye(10).mul(10);
  const lower = new Float64Array(10 * (band + 1));
  for (const row of range(10)) {
    for (const back of range(Math.min(band, row) + 1)) {
      const entry = (lower[row * (band + 1) + back] = back === 0 ? 10 : random() - 0.5);
      full.set(row, row - back, entry).set(row - back, row, entry);
    }
  }
  const right = range(10).map(random);
  const expected = solve(full, Matrix.columnVector(right)).to1DArray();
  expect([...solveBanded(lower, band, Float64Array.from(right))]).toEqual(
    expected.map((x) => expect.closeTo(x, 9)),
  );
});

test('boosted trees learn a rule of two features, and tell new examples by it', () => {
  const random = seededRandom(1);
  const features = Float32Array.from(range(3 * 4000), random);
  const isYes = Uint8Array.from(range(4000), (i) =>
    Number(features[3 * i] > 0.7 !== features[3 * i + 2] > 0.6),
  );
  const forest = new Forest(
    boost(binned(features, 3), isYes, Int32Array.from(range(3000)), random),
  );
  const wrong = range(4000)
    .slice(3000)
    .filter((i) => Number(forest.odds(features, 3 * i) > 0) !== isYes[i]);
  expect(wrong.length).toBeLessThan(40);
});
