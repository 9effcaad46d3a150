import type { Variable } from '../../../config/variables.js';
import type { Finding } from '../../../model/finding.js';
import type { Value } from '../../../model/reading.js';
import { alternatives, band, interval } from '../../../model/wording.js';
import type { Expectation } from '../../../maths/gaussian.js';
import { findingOf } from '../../checks/finding.js';
import { EXPLANATION } from '../../parameters/scoring.js';
import { commonestFirst } from '../model/categories.js';
import type { Model } from '../model/model.js';
import type { Point } from '../model/point.js';

/** What the models expected of an outlier. */
interface Expected {
  /** The configured variables. No band of expected values goes beyond their limits. */
  readonly variables: readonly Variable[];
  /** What is expected of each axis given the others, by the score that was highest: level or step. */
  readonly expect: (z: Float64Array) => Expectation[];
  /** What the device's last values alone expect of each axis. */
  readonly ownPast: readonly Expectation[];
  /** The partition that came closest to explaining the point. */
  readonly partition: number;
}

interface Suspect {
  readonly finding: Finding;
  /** In standard deviations, or what a label's surprise amounts to in those. */
  readonly excess: number;
}

/** Says which variables made a point an outlier, worst first, and what was expected of them. */
export function explain(
  model: Model,
  values: readonly Value[],
  point: Point,
  expected: Expected,
): Finding[] {
  return [
    ...suspectValues(model, values, point, expected),
    ...suspectLabels(model, values, point, expected.partition),
  ]
    .sort((a, b) => b.excess - a.excess)
    .filter(({ excess }, i) => i === 0 || excess >= EXPLANATION.clearlyOut)
    .map(({ finding }) => finding);
}

function excessOf(z: Float64Array, { axis, mean, deviation }: Expectation): number {
  return Math.abs(z[axis] - mean) / deviation;
}

/** A wild value drags along what is expected of its correlates, so each is set aside in turn. */
function unexplained(z: Float64Array, expect: Expected['expect']): Expectation[] {
  const remaining = z.slice();
  const found: Expectation[] = [];
  for (let rest = expect(remaining); rest.length > 0; rest = expect(remaining)) {
    const worst = rest.reduce((a, b) => (excessOf(z, b) > excessOf(z, a) ? b : a));
    if (found.length > 0 && excessOf(z, worst) < EXPLANATION.clearlyOut) break;
    found.push(worst);
    remaining[worst.axis] = NaN;
  }
  if (found.length < 2) return found;
  return found.map(
    (first) =>
      expect(remaining.with(first.axis, z[first.axis])).find(({ axis }) => axis === first.axis) ??
      first,
  );
}

/**
 * If some values have clearly left the device's own past, only those are blamed. An expectation that
 * disagrees with that past was distorted by another wild value, and is replaced by the device's.
 */
function againstOwnPast(
  z: Float64Array,
  found: readonly Expectation[],
  ownPast: readonly Expectation[],
): readonly Expectation[] {
  const { clearlyOut, band: halfWidth } = EXPLANATION;
  const departed = ownPast.filter((forecast) => excessOf(z, forecast) >= clearlyOut);
  if (departed.length === 0) return found;
  const blamed = found.flatMap((expected) => {
    const forecast = ownPast.find(({ axis }) => axis === expected.axis);
    if (!forecast) return expected;
    if (excessOf(z, forecast) < halfWidth) return [];
    const disagrees = Math.abs(expected.mean - forecast.mean) > halfWidth * forecast.deviation;
    return disagrees ? forecast : expected;
  });
  return blamed.length > 0 ? blamed : departed;
}

function suspectValues(
  { standardiser }: Model,
  values: readonly Value[],
  { z }: Point,
  { variables, expect, ownPast }: Expected,
): Suspect[] {
  return againstOwnPast(z, unexplained(z, expect), ownPast).flatMap((expected) => {
    const { axis } = expected;
    const column = standardiser.columns[axis];
    if (!column) return [];
    const excess = excessOf(z, expected);
    const { index } = column;
    const variable = variables[index];
    const { centre, scale, signed } = standardiser.axes[axis];
    // Mild departures can add up to an outlier. The band then narrows to exclude the worst.
    const reach = scale * expected.deviation * Math.min(EXPLANATION.band, 0.8 * excess || 1);
    const middle = centre + scale * expected.mean;
    const low = signed || middle + reach <= 0 ? middle - reach : Math.max(middle - reach, 0);
    const high = middle + reach;
    const value = values[index];
    const ends = band(variable, low, high, value);
    // A score can be high though each value is just where it was expected.
    const isInside = ends !== null && Number(value) >= ends[0] && Number(value) <= ends[1];
    const words = isInside
      ? "is unusual beside the device's recent readings"
      : `where ${interval(variable, low, high, value)} was expected`;
    return {
      excess,
      finding: findingOf(variable, value, 'suspect', 'outlier', words, isInside ? null : ends),
    };
  });
}

function suspectLabels(
  { standardiser, clusters, labels: labelModels }: Model,
  values: readonly Value[],
  { labels }: Point,
  partition: number,
): Suspect[] {
  return standardiser.labelled.flatMap(({ variable, index, weight }, j) => {
    const label = labels[j];
    if (label === null) return [];
    const model = labelModels[j];
    const surprise = -Math.log(model.chanceIn(partition, label, model.chance(label)));
    const usual = commonestFirst(clusters[partition].categories.get(variable.name) ?? model.counts);
    const others = usual.filter((other) => other !== label);
    const listed = others.length > 4 ? [...others.slice(0, 3), 'another usual value'] : others;
    const words = `where ${alternatives(listed) ?? 'another value'} was expected`;
    return {
      excess: Math.sqrt(2 * weight * Math.max(surprise - model.entropy, 0)),
      finding: findingOf(variable, values[index], 'suspect', 'outlier', words),
    };
  });
}
