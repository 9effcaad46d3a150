import type { Value } from '../reading.js';
import { commonest } from './categories.js';
import type { Expectation } from './gaussian.js';
import type { Point } from './point.js';
import type { Population } from './population.js';
import { alternatives, interval, quantity } from './wording.js';

const MOST_NAMED = 3;
/** A second variable is named only if it is this many standard deviations out by itself. */
const CLEARLY_OUT = 4;

interface Suspect {
  /** In standard deviations, or what a label's surprise amounts to in those. */
  readonly excess: number;
  readonly describe: () => string;
}

/**
 * Says which variables made a point an outlier, and what was expected of them.
 * @param expectations Of the model that objected most.
 * @param partition The one that came closest to explaining the point.
 */
export function explain(
  population: Population,
  values: readonly Value[],
  point: Point,
  expectations: readonly Expectation[],
  partition: number,
): string {
  const suspects = [
    ...expectations.flatMap((expected) => suspectValue(population, values, point, expected)),
    ...suspectLabels(population, values, point, partition),
  ].sort((a, b) => b.excess - a.excess);
  // One wild value drags what is expected of its correlates with it, so only its equals are named.
  const least = Math.max(CLEARLY_OUT, 0.9 * suspects[0].excess);
  return suspects
    .filter(({ excess }, i) => i === 0 || (i < MOST_NAMED && excess >= least))
    .map(({ describe }) => describe())
    .join('; ');
}

function suspectValue(
  { layout }: Population,
  values: readonly Value[],
  { z }: Point,
  { axis, mean, deviation }: Expectation,
): Suspect[] {
  const column = layout.columns[axis];
  const excess = Math.abs(z[axis] - mean) / deviation;
  if (!column || Number.isNaN(excess)) return [];
  const describe = (): string => {
    const { variable, index } = column;
    const { centre, scale } = layout.axes[axis];
    // Several mild departures can add up to an outlier. The band then narrows to exclude the worst.
    const reach = deviation * Math.min(3, 0.8 * excess || 1);
    const band = interval(
      variable,
      centre + scale * (mean - reach),
      centre + scale * (mean + reach),
    );
    return `${variable.name} ${quantity(variable, values[index])} where ${band} was expected`;
  };
  return [{ excess, describe }];
}

function suspectLabels(
  { layout, labels: models, clusters }: Population,
  values: readonly Value[],
  { labels }: Point,
  partition: number,
): Suspect[] {
  return layout.labelled.flatMap(({ variable: { name }, index, weight }, j) => {
    const label = labels[j];
    if (label === null) return [];
    const model = models[j];
    const surprise = -Math.log(model.chanceIn(partition, label, model.chance(label)));
    const describe = (): string => {
      const usual = commonest(clusters[partition].categories.get(name) ?? model.counts);
      const others = usual.filter((other) => other !== label);
      const listed = others.length > 4 ? [...others.slice(0, 3), 'another usual value'] : others;
      return `${name} ${String(values[index])} where ${alternatives(listed) ?? 'another value'} was expected`;
    };
    return [{ excess: Math.sqrt(2 * weight * Math.max(surprise - model.entropy, 0)), describe }];
  });
}
