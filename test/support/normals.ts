import { seededRandom, type Random } from '../../lib/maths/random.js';

/** A standard normal deviate, by Box and Muller. */
export const normal = (random: Random) =>
  Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());

/** A seeded source of normal deviates. */
export function normals(seed = 1) {
  const random = seededRandom(seed);
  return (mean = 0, deviation = 1) => mean + deviation * normal(random);
}
