import type { Finding } from '../../domain/finding.js';
import type { Value } from '../../domain/reading.js';
import { alternatives, band, interval, quantity } from '../../domain/wording.js';
import type { Expectation } from '../../maths/gaussian.js';
import { commonest } from '../model/categories.js';
import type { Model } from '../model/model.js';
import type { Point } from '../model/point.js';

/** What a model expects of each axis that is present, given the others. */
type Expect = (z: Float64Array) => Expectation[];

interface Suspect extends Pick<Finding, 'variable' | 'value' | 'expected' | 'detail'> {
  /** In standard deviations, or what a label's surprise amounts to in those. */
  readonly excess: number;
}

/**
 * Says which variables made a point an outlier, worst first, and what was expected of them.
 * @param expect Of the model that objected most.
 * @param partition The one that came closest to explaining the point.
 */
export function explain(
  model: Model,
  values: readonly Value[],
  point: Point,
  expect: Expect,
  partition: number,
): Finding[] {
  const { clearlyOut } = model.parameters.explanation;
  return [
    ...suspectValues(model, values, point, expect),
    ...suspectLabels(model, values, point, partition),
  ]
    .sort((a, b) => b.excess - a.excess)
    .filter(({ excess }, i) => i === 0 || excess >= clearlyOut)
    .map(({ variable, value, expected, detail }) => {
      return { variable, quality: 'suspect', reason: 'outlier', value, expected, detail };
    });
}

/** A wild value drags along what is expected of its correlates, so each is set aside in turn. */
function suspectValues(
  { standardiser, parameters }: Model,
  values: readonly Value[],
  { z }: Point,
  expect: Expect,
): Suspect[] {
  const { clearlyOut, band: halfWidth } = parameters.explanation;
  const excessOf = ({ axis, mean, deviation }: Expectation): number =>
    Math.abs(z[axis] - mean) / deviation;
  const sound = z.slice();
  const found: Expectation[] = [];
  for (let rest = expect(sound); rest.length > 0; rest = expect(sound)) {
    const worst = rest.reduce((a, b) => (excessOf(b) > excessOf(a) ? b : a));
    if (found.length > 0 && excessOf(worst) < clearlyOut) break;
    found.push(worst);
    sound[worst.axis] = NaN;
  }

  return found.flatMap((first) => {
    const { axis } = first;
    const column = standardiser.columns[axis];
    if (!column) return [];
    const givenSound = found.length > 1 ? expect(sound.with(axis, z[axis])) : [];
    const expected = givenSound.find((other) => other.axis === axis) ?? first;
    const excess = excessOf(expected);
    const { variable, index } = column;
    const { centre, scale, signed } = standardiser.axes[axis];
    // Mild departures can add up to an outlier. The band then narrows to exclude the worst.
    const reach = scale * expected.deviation * Math.min(halfWidth, 0.8 * excess || 1);
    const middle = centre + scale * expected.mean;
    const low = signed || middle + reach <= 0 ? middle - reach : Math.max(middle - reach, 0);
    const high = middle + reach;
    return {
      excess,
      variable: variable.name,
      value: values[index],
      expected: band(variable, low, high),
      detail: `${variable.name} ${quantity(variable, values[index])} where ${interval(variable, low, high)} was expected`,
    };
  });
}

function suspectLabels(
  { standardiser, population }: Model,
  values: readonly Value[],
  { labels }: Point,
  partition: number,
): Suspect[] {
  return standardiser.labelled.flatMap(({ variable: { name }, index, weight }, j) => {
    const label = labels[j];
    if (label === null) return [];
    const model = population.labels[j];
    const surprise = -Math.log(model.chanceIn(partition, label, model.chance(label)));
    const usual = commonest(population.clusters[partition].categories.get(name) ?? model.counts);
    const others = usual.filter((other) => other !== label);
    const listed = others.length > 4 ? [...others.slice(0, 3), 'another usual value'] : others;
    return {
      excess: Math.sqrt(2 * weight * Math.max(surprise - model.entropy, 0)),
      variable: name,
      value: values[index],
      expected: null,
      detail: `${name} ${String(values[index])} where ${alternatives(listed) ?? 'another value'} was expected`,
    };
  });
}
