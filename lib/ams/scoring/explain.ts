import type { Value } from '../../domain/reading.js';
import { commonest } from '../model/categories.js';
import type { Expectation } from '../../maths/gaussian.js';
import type { Point } from '../model/point.js';
import type { Population } from '../model/population.js';
import { alternatives, interval, quantity } from '../../domain/wording.js';

const MOST_NAMED = 3;
/** After the worst, a variable is named only if it is this many standard deviations out. */
const CLEARLY_OUT = 4;

/** What a model expects of each axis that is present, given the others. */
type Expect = (z: Float64Array) => Expectation[];

interface Suspect {
  /** In standard deviations, or what a label's surprise amounts to in those. */
  readonly excess: number;
  readonly describe: () => string;
}

/**
 * Says which variables made a point an outlier, and what was expected of them.
 * @param expect Of the model that objected most.
 * @param partition The one that came closest to explaining the point.
 */
export function explain(
  population: Population,
  values: readonly Value[],
  point: Point,
  expect: Expect,
  partition: number,
): string {
  const suspects = [
    ...suspectValues(population, values, point, expect),
    ...suspectLabels(population, values, point, partition),
  ]
    .sort((a, b) => b.excess - a.excess)
    .filter(({ excess }, i) => i === 0 || excess >= CLEARLY_OUT);
  const named = suspects.slice(0, MOST_NAMED).map(({ describe }) => describe());
  if (suspects.length > MOST_NAMED) named.push(`and ${suspects.length - MOST_NAMED} more`);
  return named.join('; ');
}

/** A wild value drags along what is expected of its correlates, so each is set aside in turn. */
function suspectValues(
  { layout }: Population,
  values: readonly Value[],
  { z }: Point,
  expect: Expect,
): Suspect[] {
  const excessOf = ({ axis, mean, deviation }: Expectation): number =>
    Math.abs(z[axis] - mean) / deviation;
  const sound = z.slice();
  const found: Expectation[] = [];
  for (let rest = expect(sound); rest.length > 0; rest = expect(sound)) {
    const worst = rest.reduce((a, b) => (excessOf(b) > excessOf(a) ? b : a));
    if (found.length > 0 && excessOf(worst) < CLEARLY_OUT) break;
    found.push(worst);
    sound[worst.axis] = NaN;
  }

  return found.flatMap((first) => {
    const { axis } = first;
    const column = layout.columns[axis];
    if (!column) return [];
    const givenSound = found.length > 1 ? expect(sound.with(axis, z[axis])) : [];
    const expected = givenSound.find((other) => other.axis === axis) ?? first;
    const excess = excessOf(expected);
    const describe = (): string => {
      const { variable, index } = column;
      const { centre, scale, signed } = layout.axes[axis];
      // Mild departures can add up to an outlier. The band then narrows to exclude the worst.
      const reach = scale * expected.deviation * Math.min(3, 0.8 * excess || 1);
      const middle = centre + scale * expected.mean;
      const low = signed || middle + reach <= 0 ? middle - reach : Math.max(middle - reach, 0);
      const band = interval(variable, low, middle + reach);
      return `${variable.name} ${quantity(variable, values[index])} where ${band} was expected`;
    };
    return [{ excess, describe }];
  });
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
