import { indexOfMax } from '../../../lib/maths/numbers.js';
import type { Frame, PartitionView, Point } from '../data.js';
import { CLOCK } from './axis.js';

/**
 * The axes to start with: the variable that tells the partitions apart best, and the best of those
 * that do not repeat it. A lone variable is drawn against the clock.
 */
export function tellingPair(
  { variables }: Frame,
  partitions: readonly PartitionView[],
  points: readonly Point[],
): number[] {
  if (variables.length === 1) return [CLOCK, 0];
  const accepted = points.filter(({ detail, marks }) => detail === null && !marks?.length);
  const presence = (i: number): number =>
    accepted.filter(({ values }) => values[i] !== null).length / (accepted.length || 1);
  const worth = variables.map((_, i) => separation(partitions, i) * presence(i));
  const first = indexOfMax(worth);
  const second = indexOfMax(
    worth.map((own, i) => (i === first ? -1 : own * (1 - overlap(accepted, first, i)))),
  );
  return [first, second].sort((a, b) => a - b);
}

/** The share of a variable's variance that lies between the partitions. */
function separation(partitions: readonly PartitionView[], index: number): number {
  const groups = partitions.flatMap(({ count, moments }) => {
    const own = moments[index];
    return own ? { count, mean: own[0], std: own[1] } : [];
  });
  const centre = sum(groups, (g) => g.count * g.mean) / sum(groups, (g) => g.count);
  const between = sum(groups, (g) => g.count * (g.mean - centre) ** 2);
  return between / (between + sum(groups, (g) => g.count * g.std ** 2)) || 0;
}

/** The square of two variables' correlation. */
function overlap(points: readonly Point[], i: number, j: number): number {
  const pairs = points.flatMap(({ values: { [i]: x, [j]: y } }) =>
    typeof x === 'number' && typeof y === 'number' ? { x, y } : [],
  );
  const [meanX, meanY] = [sum(pairs, ({ x }) => x), sum(pairs, ({ y }) => y)].map(
    (total) => total / pairs.length,
  );
  const covariance = sum(pairs, ({ x, y }) => (x - meanX) * (y - meanY));
  const variances =
    sum(pairs, ({ x }) => (x - meanX) ** 2) * sum(pairs, ({ y }) => (y - meanY) ** 2);
  return covariance ** 2 / variances || 0;
}

function sum<Item>(items: readonly Item[], term: (item: Item) => number): number {
  return items.reduce((total, item) => total + term(item), 0);
}
