/**
 * A fast, stable 53-bit hash for naming and sharding; not for secrets. Resource names and stored
 * keys are made from it, so its values must never change.
 */
export function hash53(text: string): number {
  let low = 0x811c9dc5;
  let high = 0x9e3779b9;
  for (let i = 0; i < text.length; i++) {
    const unit = text.charCodeAt(i);
    low = Math.imul(low ^ unit, 0x01000193);
    high = Math.imul(high ^ unit, 0x5bd1e995);
    high ^= high >>> 15;
  }
  return (avalanche(high ^ avalanche(low)) >>> 11) * 2 ** 32 + avalanche(low + high);
}

/** `hash53` as `length` (at most 10) lower-case letters and digits. */
export function shortHash(text: string, length = 10): string {
  return hash53(text).toString(36).padStart(length, '0').slice(-length);
}

/** MurmurHash3's finaliser. */
function avalanche(word: number): number {
  let h = Math.imul(word ^ (word >>> 16), 0x85ebca6b);
  h = Math.imul(h ^ (h >>> 13), 0xc2b2ae35);
  return (h ^ (h >>> 16)) >>> 0;
}
