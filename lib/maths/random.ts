/** Uniform on [0, 1). */
export type Random = () => number;

/** A Weyl sequence through an integer hash, so that neighbouring seeds give unrelated streams. */
export function seededRandom(seed: number): Random {
  let state = scramble(seed ^ scramble(seed / 2 ** 32));
  return () => scramble((state = (state + 0x9e3779b9) | 0)) / 2 ** 32;
}

function scramble(word: number): number {
  let h = Math.imul(word ^ (word >>> 16), 0x21f0aaad);
  h = Math.imul(h ^ (h >>> 15), 0x735a2d97);
  return (h ^ (h >>> 15)) >>> 0;
}
