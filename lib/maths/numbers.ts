export function clamp(value: number, low: number, high: number): number {
  return value < low ? low : value > high ? high : value;
}

/** A result that has overflowed becomes the largest number of its sign. */
export function finite(value: number): number {
  return clamp(value, -Number.MAX_VALUE, Number.MAX_VALUE);
}

/** Rounds to that many significant digits, and never past the largest number. */
export function significant(value: number, digits: number): number {
  const rounded = Number(value.toPrecision(digits));
  return Number.isFinite(rounded) ? rounded : value;
}

export function sum(values: Iterable<number>): number {
  let total = 0;
  for (const value of values) total += value;
  return total;
}

/** The values that are present, in ascending order. */
export function sorted(values: readonly number[]): Float64Array {
  return new Float64Array(values.filter((value) => !Number.isNaN(value))).sort();
}

let ascending = new Float64Array(64);

/**
 * The median by nearest rank of what is not NaN, if there are `least` such values. It is for few
 * items, and allocates nothing.
 */
export function medianOf<T>(
  items: readonly T[],
  valueOf: (item: T) => number,
  least: number,
): number | undefined {
  if (items.length > ascending.length) ascending = new Float64Array(items.length);
  let count = 0;
  for (const item of items) {
    const value = valueOf(item);
    if (Number.isNaN(value)) continue;
    let at = count++;
    for (; at > 0 && ascending[at - 1] > value; at--) ascending[at] = ascending[at - 1];
    ascending[at] = value;
  }
  return count >= least ? ascending[count >> 1] : undefined;
}

/** By nearest rank, so the result is always one of the values. */
export function quantile(ascending: Float64Array, share: number): number {
  return ascending[Math.round(share * (ascending.length - 1))];
}

/** By nearest rank, of the values that are not NaN. Undefined if there are none. */
export function median(values: readonly number[]): number {
  return quantile(sorted(values), 0.5);
}

/** The median distance between neighbours of some ascending times, leaving out repeats. */
export function medianStep(times: readonly number[]): number | undefined {
  return median(times.map((time, i) => time - times[i - 1] || NaN));
}

/** How many of some ascending numbers are at most `limit`. */
export function countUpTo(ascending: ArrayLike<number>, limit: number): number {
  let low = 0;
  let high = ascending.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (ascending[middle] <= limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The index of the first of the largest values. */
export function indexOfMax(values: ArrayLike<number>): number {
  let best = 0;
  for (let i = 1; i < values.length; i++) if (values[i] > values[best]) best = i;
  return best;
}

/** Drops the given share of the items, those of the highest cost, and keeps the rest in order. */
export function trim<T>(items: readonly T[], share: number, cost: (item: T) => number): T[] {
  const costs = items.map(cost);
  // Equal costs must fall on the same side of the cut, whatever rounding did to them.
  const cut = quantile(sorted(costs), 1 - share);
  return items.filter((_, i) => costs[i] <= cut + 1e-9 * (1 + Math.abs(cut)));
}

/** A share whose logarithm is this far below the largest counts as 0, which saves an exponential. */
const NEGLIGIBLE = -12;

/**
 * Turns logarithms into shares of their total, which may be written over them.
 * @returns The logarithm of that total.
 */
export function softmax(logs: Float64Array, shares: Float64Array): number {
  const top = logs[indexOfMax(logs)];
  let total = 0;
  for (let i = 0; i < logs.length; i++) {
    shares[i] = logs[i] - top > NEGLIGIBLE ? Math.exp(logs[i] - top) : 0;
    total += shares[i];
  }
  for (let i = 0; i < logs.length; i++) shares[i] /= total;
  return top + Math.log(total);
}
