/** Gradient-boosted decision trees for a yes or a no, grown leaf by leaf on histograms. The same examples give the same trees. */
import { range } from '../collections.js';
import { clamp, countUpTo, significant } from './numbers.js';
import type { Random } from './random.js';

/** A feature's values are cut into at most this many bins. */
const BINS = 64;
/** The edges of the bins come from about this many examples. */
const EDGE_SAMPLE = 4000;

/**
 * A split is its feature, its threshold, and the places of the nodes for values up to that and above it.
 * A leaf is what it adds to the log odds. The first node is the root.
 */
export type Tree = readonly (
  number | readonly [feature: number, threshold: number, low: number, high: number]
)[];

/** On seven networks, more or bolder trees learned single faults by heart, and lost more good values. */
const BOOSTING = {
  trees: 30,
  leaves: 16,
  /** The share of each tree's answer that is kept. */
  rate: 0.2,
  /** Pulls each leaf towards 0, as this much more weight of undecided examples would. */
  regularisation: 3,
  leastInLeaf: 20,
  /** Each tree is given one in this many of the features, so that no single one decides. */
  oneFeatureIn: 3,
};

/** Examples with each value replaced by its bin, a column for each feature. */
export interface Binned {
  readonly edges: readonly (readonly number[])[];
  readonly columns: readonly Uint8Array[];
}

/** @param features `width` numbers for each example in turn. */
export function binned(features: Float32Array, width: number): Binned {
  const count = features.length / width;
  const stride = Math.ceil(count / EDGE_SAMPLE);
  const edges = range(width).map((f) => {
    const examples = range(Math.ceil(count / stride));
    const sample = Float64Array.from(examples, (i) => features[i * stride * width + f]).sort();
    // Faults lie in the tails, so the bins are narrower there.
    const shares = range(BINS - 1).map((bin) => (1 - Math.cos((Math.PI * (bin + 1)) / BINS)) / 2);
    const cuts = shares.map((share) => sample[Math.floor(share * sample.length)]);
    return [...new Set(cuts)];
  });
  const columns = edges.map((bounds, f) => {
    const column = new Uint8Array(count);
    for (let i = 0; i < count; i++) {
      const value = features[i * width + f];
      const upTo = countUpTo(bounds, value);
      column[i] = bounds[upTo - 1] === value ? upTo - 1 : upTo;
    }
    return column;
  });
  return { edges, columns };
}

/** Some examples, with the sums of their gradients and curvatures by feature and bin, and their best split. */
interface Leaf {
  readonly node: number;
  readonly members: Int32Array;
  readonly sums: Float64Array;
  readonly split: { readonly gain: number; readonly feature: number; readonly bin: number };
}

/**
 * @param chosen The examples to learn from.
 * @returns The first tree is a single leaf, which gives the prior odds.
 */
export function boost(data: Binned, isYes: Uint8Array, chosen: Int32Array, random: Random): Tree[] {
  const mass = [1, 1];
  for (const i of chosen) mass[isYes[i]]++;
  const prior = significant(Math.log(mass[1] / mass[0]), 4);
  const odds = new Float64Array(isYes.length).fill(prior);
  const slopes = new Float32Array(2 * isYes.length);
  const trees: Tree[] = [[prior]];
  while (trees.length <= BOOSTING.trees) {
    for (const i of chosen) {
      const chance = 1 / (1 + Math.exp(-odds[i]));
      slopes[2 * i] = isYes[i] - chance;
      slopes[2 * i + 1] = chance * (1 - chance);
    }
    const features = range(data.columns.length).filter(
      (f) => f === 0 || random() * BOOSTING.oneFeatureIn < 1,
    );
    trees.push(grow(data, { slopes, odds, features }, chosen));
  }
  return trees;
}

interface Round {
  /** For each example, its gradient and its curvature. */
  readonly slopes: Float32Array;
  readonly odds: Float64Array;
  readonly features: readonly number[];
}

/** Each bin has the sum of its examples' gradients, that of their curvatures, and their count. */
const SUMS = 3;
/** No leaf moves the log odds by more than this, before the rate. */
const LARGEST_STEP = 5;

function grow(
  { edges, columns }: Binned,
  { slopes, odds, features }: Round,
  all: Int32Array,
): Tree {
  const sumsOf = (members: Int32Array): Float64Array => {
    const sums = new Float64Array(features.length * BINS * SUMS);
    features.forEach((feature, k) =>
      addUp(sums, k * BINS * SUMS, columns[feature], slopes, members),
    );
    return sums;
  };
  const nodes: Tree[number][] = [0];
  const leafOf = (node: number, members: Int32Array, sums: Float64Array): Leaf => ({
    node,
    members,
    sums,
    split: bestSplit(sums, features),
  });
  const leaves = [leafOf(0, all, sumsOf(all))];
  while (leaves.length < BOOSTING.leaves) {
    leaves.sort((a, b) => a.split.gain - b.split.gain);
    const { node, members, sums, split } = leaves[leaves.length - 1];
    if (split.gain <= 0) break;
    const [low, high] = divided(members, columns[split.feature], split.bin);
    // Only the smaller side is added up. The other is what is left of their parent.
    const small = sumsOf(low.length < high.length ? low : high);
    for (let i = 0; i < sums.length; i++) sums[i] -= small[i];
    const first = nodes.push(0, 0) - 2;
    nodes[node] = [split.feature, edges[split.feature][split.bin], first, first + 1];
    const [lowSums, highSums] = low.length < high.length ? [small, sums] : [sums, small];
    leaves.splice(-1, 1, leafOf(first, low, lowSums), leafOf(first + 1, high, highSums));
  }
  for (const { node, members, sums } of leaves) {
    const [gradient, curvature] = totals(sums);
    const step = clamp(
      gradient / (curvature + BOOSTING.regularisation),
      -LARGEST_STEP,
      LARGEST_STEP,
    );
    const value = (nodes[node] = significant(BOOSTING.rate * step, 3));
    for (let i = 0; i < members.length; i++) odds[members[i]] += value;
  }
  return nodes;
}

function addUp(
  sums: Float64Array,
  start: number,
  column: Uint8Array,
  slopes: Float32Array,
  members: Int32Array,
): void {
  for (let m = 0; m < members.length; m++) {
    const i = members[m];
    const at = start + column[i] * SUMS;
    sums[at] += slopes[2 * i];
    sums[at + 1] += slopes[2 * i + 1];
    sums[at + 2]++;
  }
}

function divided(members: Int32Array, column: Uint8Array, bin: number): [Int32Array, Int32Array] {
  const sides = new Int32Array(members.length);
  let low = 0;
  let high = members.length;
  for (let m = 0; m < members.length; m++)
    sides[column[members[m]] <= bin ? low++ : --high] = members[m];
  return [sides.subarray(0, low), sides.subarray(low)];
}

function totals(sums: Float64Array): [gradient: number, curvature: number, count: number] {
  const total: [number, number, number] = [0, 0, 0];
  for (let i = 0; i < BINS * SUMS; i++) total[i % SUMS] += sums[i];
  return total;
}

function bestSplit(sums: Float64Array, features: readonly number[]): Leaf['split'] {
  const { regularisation, leastInLeaf } = BOOSTING;
  const [gradient, curvature, count] = totals(sums);
  const worth = (g: number, c: number): number => (g * g) / (c + regularisation);
  let best = { gain: 0, feature: 0, bin: 0 };
  features.forEach((feature, k) => {
    let [g, c, n] = [0, 0, 0];
    for (let bin = 0; bin < BINS; bin++) {
      const at = (k * BINS + bin) * SUMS;
      g += sums[at];
      c += sums[at + 1];
      n += sums[at + 2];
      if (n < leastInLeaf || count - n < leastInLeaf) continue;
      const gain = worth(g, c) + worth(gradient - g, curvature - c) - worth(gradient, curvature);
      if (gain > best.gain) best = { gain, feature, bin };
    }
  });
  return best;
}
