import { groupBy } from '../../../../collections.js';
import type { Variable } from '../../../../config/variables.js';
import { sum } from '../../../../maths/numbers.js';
import { isReading, type Reading } from '../../../../model/reading.js';
import { convert } from '../../../../model/units/convert.js';
import type { Source } from '../file.js';
import type { Notify } from '../notes.js';
import type { Row } from '../rows.js';
import { variablesOf } from './bindings.js';

export type ProposedVariableType = 'counter' | 'angle';

const COUNTER_WORD =
  /^(energy|energie|[km]?wh|total|totali[sz]er|cumulative|cum|count|counter|pulses?|odometer|mileage|uptime|runtime|hours|volume|meter|consumption|import|export|gas|water|rain|cycles|starts)$/;
const ANGLE_WORD =
  /^(dir|wdir|wd|(wind)?(dir|direction|richtung)|heading|bearing|azimuth|yaw|course|angle|vane)$/;
/** Quantities that may rise for a long time, or lie between 0 and 360, and are neither type. */
const PLAIN_WORD =
  /^(t|\w?temp\w*|hum\w*|rh|pres\w*|level|depth|volt\w*|current|speed|battery|lat|latitude|lon|lng|longitude)$/;
const PLAIN_UNITS = ['°C', '%', 'Pa', 'V', 'A', 'W', 'm/s'];

/** How often a column must rise to be a counter: with a name such as `energy`, and with any other. */
const RISES = { named: 3, unnamed: 100 };
/** The most falls for each rise, besides resets. They come from glitches that outlast the median filter. */
const STRAY_FALLS = 0.02;
/** The most resets for each rise, beyond the first. A daily total that is read hourly has 1 in 23. */
const RESETS = 0.1;
/** Without a name or a reset to go by, a total must be larger than temperatures and air pressures are. */
const LARGE_TOTAL = 2000;
/** The share of an angle's values that lie on the circle. The rest may be glitches. */
const ON_CIRCLE = 0.95;

/** The first rows of a file, which are held in memory while counters and angles are looked for. */
const ROWS_AHEAD = 20_000;

/** Gives the inferred variables that are running totals or directions their types. */
export async function withVariableTypes(source: Source, notify: Notify): Promise<Source> {
  const rest = source.batches[Symbol.asyncIterator]();
  const ahead: Row[][] = [];
  for (let rows = 0; rows < ROWS_AHEAD;) {
    const next = await rest.next();
    if (next.done) break;
    ahead.push(next.value);
    rows += next.value.length;
  }
  const readings = ahead.flat().slice(0, ROWS_AHEAD).filter(isReading) as Reading[];
  const input = { ...source.input };
  for (const [name, type] of proposeVariableTypes(variablesOf(input), readings)) {
    input[name] = { ...input[name], type };
    const meaning = type === 'counter' ? 'a running total' : 'a direction in degrees';
    notify(
      `${name} looks like ${meaning}, so its type is ${type}. A configuration can give another.`,
    );
  }

  async function* batches(): AsyncGenerator<Row[]> {
    try {
      yield* ahead.splice(0);
      yield* { [Symbol.asyncIterator]: () => rest };
    } finally {
      await rest.return?.();
    }
  }
  return { ...source, input, batches: batches() };
}

/** The numeric variables that look like running totals or directions, by their names and their values. */
export function proposeVariableTypes(
  variables: readonly Variable[],
  readings: readonly Reading[],
): Map<string, ProposedVariableType> {
  const inOrder = readings.toSorted((a, b) => (a.time ?? 0) - (b.time ?? 0));
  const devices = [...groupBy(inOrder, ({ device }) => device).values()];
  const proposals = new Map<string, ProposedVariableType>();
  variables.forEach((variable, index) => {
    if (variable.type !== 'numeric') return;
    const series = devices.map((readings) =>
      readings.map(({ values }) => values[index]).filter((value) => typeof value === 'number'),
    );
    const type = typeOf(variable.name, variable.unit, series);
    if (type) proposals.set(variable.name, type);
  });
  return proposals;
}

/** @param series The values of each device, in order of time. */
function typeOf(
  name: string,
  unit: string | undefined,
  series: readonly number[][],
): ProposedVariableType | undefined {
  const words = name
    .replace(/([a-z])([A-Z][a-z])/g, '$1 $2')
    .toLowerCase()
    .split(/[^a-z]+/);
  const has = (word: RegExp): boolean => words.some((each) => word.test(each));
  const isIn = (other: string): boolean => !!unit && convert(1, unit, other) !== undefined;
  if (has(PLAIN_WORD) || PLAIN_UNITS.some(isIn)) return undefined;
  if (isAngle(series, has(ANGLE_WORD) || /^phase$/i.test(name))) return 'angle';

  const isNamed = has(COUNTER_WORD) || isIn('kWh') || isIn('m3');
  const votes = series.map((values) => countsUp(values, isNamed));
  const tally = (vote: boolean): number => votes.filter((each) => each === vote).length;
  return tally(true) > 2 * tally(false) ? 'counter' : undefined;
}

/** Whether one device's values are a running total. Undefined if they change too little to tell. */
function countsUp(raw: readonly number[], isNamed: boolean): boolean | undefined {
  const values = withoutGlitches(raw);
  const rises = countSteps(values, (from, to) => to > from);
  const falls = countSteps(values, (from, to) => to < from);
  const resets = countSteps(values, (from, to) => to < from && to < from / 2);
  if (falls - resets > STRAY_FALLS * rises || resets > 1 + RESETS * rises) return false;
  if (values.some((value) => value < 0)) return false;
  if (isNamed) return rises >= RISES.named || undefined;
  const isTotal = resets > 0 || values.some((value) => value > LARGE_TOTAL);
  return (rises >= RISES.unnamed && isTotal) || undefined;
}

/** A running median of five, which leaves a rising series as it is. */
function withoutGlitches(values: readonly number[]): number[] {
  const { min, max } = Math;
  return values.slice(4).map((last, i) => {
    // The median is the last value, kept between the middle two of the others. Sorting is far slower.
    const [a, b, c, d] = [values[i], values[i + 1], values[i + 2], values[i + 3]];
    const [one, other] = [max(min(a, b), min(c, d)), min(max(a, b), max(c, d))];
    return min(max(last, min(one, other)), max(one, other));
  });
}

function isAngle(series: readonly number[][], isNamed: boolean): boolean {
  const values = series.flat();
  const start = [0, -180].find((low) => {
    const outside = values.filter((value) => value < low || value > low + 360);
    return values.length - outside.length >= ON_CIRCLE * values.length;
  });
  if (start === undefined) return false;
  // Radians, and codes for the points of the compass, stay below this.
  if (isNamed) return values.some((value) => Math.abs(value) > 32 && Math.abs(value) <= 360);

  // Any other column must be seen to cross the end of the circle, and seldom to jump otherwise.
  const countSized = (isCounted: (size: number) => boolean): number =>
    sum(
      series.map((own) =>
        countSteps(own, (from, to) => from !== 0 && to !== 0 && isCounted(Math.abs(to - from))),
      ),
    );
  const crossings = countSized((size) => size > 330 && size <= 360);
  return crossings >= 5 && crossings > countSized((size) => size > 90 && size < 270);
}

function countSteps(
  values: readonly number[],
  isCounted: (from: number, to: number) => boolean,
): number {
  let count = 0;
  for (let i = 1; i < values.length; i++) if (isCounted(values[i - 1], values[i])) count++;
  return count;
}
