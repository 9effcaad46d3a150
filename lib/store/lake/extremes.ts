/**
 * One high value keeps a whole file from being skipped by a query for high values. So the few rows
 * that have a value near an end of its variable's range go in a file of their own.
 */
import { groupBy, range } from '../../collections.js';
import { quantile, sum } from '../../maths/numbers.js';
import type { Resolved } from '../../model/resolve.js';
import type { Row } from '../../model/row.js';
import type { Spread } from './file.js';
import type { LakeView } from './view.js';

/** Fewer rows than this are not worth a second file. */
const LEAST_ROWS = 1000;

/** The share of a variable's values at each end that are extreme. */
const TAIL = 0.02;

/** How many numbers stand for a variable: in a file's entry in the log, and for rows that are being added. */
const POINTS = { file: 16, added: 200 };

/** A small file has fewer, so that its entry stays short. */
const ROWS_PER_POINT = 10;

/** The ends of a larger table are estimated from about this many of its files. */
const SAMPLED_FILES = 200;

/** Gives the rows of each file to write. */
export type Splitter = (rows: Resolved[]) => Resolved[][];

export function spreadOf(rows: readonly Resolved[], most = POINTS.file): Spread {
  const points = Math.min(most, Math.ceil(rows.length / ROWS_PER_POINT));
  const names = new Set<string>();
  for (const { values } of rows) for (const name in values) names.add(name);
  return [...names].flatMap((name) => {
    const numbers = rows
      .map(({ values }) => values[name])
      .filter((value) => typeof value === 'number');
    const ascending = Float64Array.from(numbers).sort();
    const middles = range(points).map((i) => quantile(ascending, (i + 0.5) / points));
    return numbers.length > 0 ? [[name, numbers.length, middles] as const] : [];
  });
}

/** The larger file comes first, so that a later merge can take the smaller alone. @param added All that one commit adds. */
export function extremesApart(view: LakeView, added: readonly Row[]): Splitter {
  let ends: ReturnType<typeof endsOf> | undefined;
  return (rows) => {
    if (rows.length < LEAST_ROWS) return [rows];
    const all = (ends ??= endsOf(view, added));
    const parts = groupBy(rows, ({ values }) =>
      all.some(([name, low, high]) => {
        const value = values[name];
        return typeof value === 'number' && (value < low || value > high);
      }),
    );
    return [...parts.values()].sort((a, b) => b.length - a.length);
  };
}

/** Where each variable's extremes begin, over the table and the rows that are being added. */
function endsOf(view: LakeView, added: readonly Row[]): [string, number, number][] {
  const stride = Math.ceil(view.files.length / SAMPLED_FILES);
  const stored = view.files.flatMap(({ spread = [] }, i) => (i % stride === 0 ? spread : []));
  const spreads = [
    ...stored.map(([name, count, points]) => [name, count * stride, points] as const),
    ...spreadOf(view.resolve(added), POINTS.added),
  ];
  return [...groupBy(spreads, ([name]) => name)].map(([name, ofVariable]) => {
    const ascending = ofVariable
      .flatMap(([, count, points]) => points.map((value) => [value, count / points.length]))
      .sort(([a], [b]) => a - b);
    const beyondTail = (inOrder: number[][]): number => {
      let left = TAIL * sum(ofVariable.map(([, count]) => count));
      return inOrder[inOrder.findIndex(([, weight]) => (left -= weight) < 0)][0];
    };
    return [name, beyondTail(ascending), beyondTail(ascending.toReversed())];
  });
}
