import type { Variable } from '../../../config/variables.js';
import { hash53 } from '../../../hash.js';
import { clamp, quantile, sorted, sum } from '../../../maths/numbers.js';
import { AXES } from '../../parameters/warm-up.js';

/**
 * How a numeric or ordinal variable becomes a standard value, z = (x − centre) / scale. Every
 * statistic is kept in those, which is what makes verdicts independent of unit and offset.
 */
export interface Axis {
  readonly name: string;
  /** The variable's unit or levels, by which a change of configuration is noticed. */
  readonly meaning: string;
  readonly centre: number;
  readonly scale: number;
  /** The smallest step that the variable takes, in standard units. */
  readonly resolution: number;
  /** Whether it had a value below zero. If not, no explanation says that one was expected. */
  readonly signed: boolean;
}

/** Standard values are cut off here, so that no square of one can overflow. */
export const FARTHEST = 1e9;

export function hasAxis({ type, weight }: Variable): boolean {
  return weight > 0 && (type === 'numeric' || type === 'ordinal');
}

/** Whether a variable is judged by how often each of its values occurs. */
export function hasLabels({ type, weight }: Variable): boolean {
  return weight > 0 && (type === 'nominal' || type === 'binary');
}

function meaningOf(variable: Variable): string {
  if (variable.type === 'ordinal') return JSON.stringify(variable.levels);
  return variable.type === 'numeric' ? (variable.unit ?? '') : variable.type;
}

/** Whether an axis still fits a variable. Adding or removing a unit's name does not change the values. */
export function describes(axis: Axis, variable: Variable): boolean {
  if (axis.name !== variable.name || !hasAxis(variable)) return false;
  const meaning = meaningOf(variable);
  if (variable.type === 'ordinal' || axis.meaning.startsWith('[')) return axis.meaning === meaning;
  return axis.meaning === meaning || axis.meaning === '' || meaning === '';
}

/** Records a unit that the variable got after its axis was fitted, so that a later change of unit is noticed. */
export function withMeaning(axis: Axis, variables: readonly Variable[]): Axis {
  const variable =
    axis.meaning === '' ? variables.find((each) => describes(axis, each)) : undefined;
  const meaning = variable ? meaningOf(variable) : '';
  return meaning === '' ? axis : { ...axis, meaning };
}

/** The key of a variable's sample in `newVariables`. It includes the unit, so that no sample mixes two. */
export function sampleName(variable: Variable): string {
  const meaning = meaningOf(variable);
  return meaning === '' ? variable.name : `${variable.name}\0${meaning}`;
}

/** Identifies a list of axes. Statistics and histories can be compared only if their bases are equal. */
export function basisOf(axes: readonly Axis[]): number {
  return hash53(JSON.stringify(axes.map(({ name, centre, scale }) => [name, centre, scale]))) >>> 2;
}

export function standardise({ centre, scale }: Axis, value: number): number {
  return clamp((value - centre) / scale, -FARTHEST, FARTHEST);
}

/** The centre is the median, and the scale a winsorised standard deviation. Needs one value at least. */
export function fitAxis(variable: Variable, values: readonly number[]): Axis {
  const ascending = sorted(values);
  const last = ascending.length - 1;
  const centre = quantile(ascending, 0.5);
  const tail = last >= 4 ? Math.ceil(AXES.tail * last) : 0;
  const body = ascending.map((x) => clamp(x, ascending[tail], ascending[last - tail]));
  const axis = {
    name: variable.name,
    meaning: meaningOf(variable),
    centre,
    signed: ascending[0] < 0,
  };

  const scale = Math.min(deviation(body), Number.MAX_VALUE);
  if (variable.type === 'ordinal')
    return { ...axis, scale: scale || 1, resolution: AXES.ordinalResolution / (scale || 1) };
  const burst = burstSize(ascending, centre);
  if (burst > 0)
    return { ...axis, scale: Math.max(burst, scale), resolution: AXES.burstResolution };
  if (scale > 0) return { ...axis, scale, resolution: Math.min(smallestGap(body) / scale, 2) };
  // A constant has no spread, so its scale comes from its magnitude.
  return { ...axis, scale: Math.abs(centre) * AXES.constantScale || 1, resolution: 2 };
}

function deviation(ascending: Float64Array): number {
  // Dividing first keeps the squares of 1e-200 and of 1e200 in range.
  const width = ascending[ascending.length - 1] / 2 - ascending[0] / 2;
  if (width === 0) return 0;
  const units = ascending.map((x) => (x / 2 - ascending[0] / 2) / width);
  const mean = sum(units) / units.length;
  return 2 * Math.sqrt(sum(units.map((u) => (u - mean) ** 2)) / units.length) * width;
}

function smallestGap(ascending: Float64Array): number {
  return ascending.reduce((least, x, i) => {
    const gap = i > 0 ? x - ascending[i - 1] : 0;
    return gap > 0 && gap < least ? gap : least;
  }, Infinity);
}

/**
 * The typical departure of a variable that mostly rests at one value, as a rain gauge does; else 0.
 * Its variance says little about how large a real departure is. Fewer than three may be faults.
 */
function burstSize(ascending: Float64Array, centre: number): number {
  const departures = ascending.filter((x) => x !== centre);
  const sizes = sorted([...new Set(departures)].map((x) => Math.abs(x - centre)));
  if (sizes.length < 3 || departures.length > ascending.length * AXES.burstShare) return 0;
  return Math.min(quantile(sizes, 0.5), Number.MAX_VALUE);
}
