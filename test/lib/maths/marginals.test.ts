import fc from 'fast-check';
import { Gaussian, leaveOneOut, type Marginal } from '../../../lib/maths/gaussian.js';
import { Marginals } from '../../../lib/maths/marginals.js';
import { addVector, emptyMoments } from '../../../lib/maths/moments.js';
import { normals } from '../../support/normals.js';

/** All that a marginal can say about a point. */
function figures(marginal: Marginal, z: Float64Array) {
  const absent = [...z.keys()].filter((axis) => Number.isNaN(z[axis]));
  const expectations = [...marginal.predict(z, absent), ...leaveOneOut(marginal, z)];
  return [
    marginal.logVolume,
    marginal.distance(z, new Float64Array(z.length)),
    ...expectations.flatMap(({ axis, mean, deviation }) => [axis, mean, deviation]),
  ];
}

/** Axes of unlike scales that share one strong factor. With `twins`, the first two are the same. */
function distribution(seed: number, size: number, twins = false) {
  const noise = normals(seed);
  const draw = () => {
    const shared = noise(0, 10);
    const z = Float64Array.from({ length: size }, (_, j) => noise(j + shared) * 10 ** (j % 3));
    return twins ? z.with(1, z[0]) : z;
  };
  const moments = emptyMoments(size);
  for (let i = 0; i < 2 * size + 5; i++) addVector(moments, draw());
  return { mean: moments.mean, covariance: moments.scatter.map((s) => s / moments.n), z: draw() };
}

test('a marginal agrees with factorising the present axes, however many are missing', () => {
  const gaps = fc.uniqueArray(fc.nat(47), { maxLength: 40, size: 'max' });
  const size = fc.integer({ min: 12, max: 48 });
  fc.assert(
    fc.property(fc.nat(), size, gaps, fc.boolean(), (seed, size, missing, twins) => {
      const { mean, covariance, z } = distribution(seed, size, twins);
      const point = z.map((value, axis) => (missing.includes(axis) ? NaN : value));
      const present = [...z.keys()].filter((axis) => !missing.includes(axis));
      const actual = figures(new Marginals(mean, covariance).over(present), point);
      const errors = figures(new Gaussian(mean, covariance, present), point).map(
        (expected, i) => Math.abs(actual[i] - expected) / (1 + Math.abs(expected)),
      );
      expect(Math.max(...errors)).toBeLessThan(1e-7);
    }),
    { seed: 1, numRuns: 80 },
  );
});

test('the present axes are factorised only when they are few', () => {
  const { mean, covariance } = distribution(1, 64);
  const over = (count: number) => new Marginals(mean, covariance).over([...Array(count).keys()]);
  expect(over(61)).not.toBeInstanceOf(Gaussian);
  expect(over(20)).toBeInstanceOf(Gaussian);
});
