/**
 * Describes each value by its surroundings, as a technician sees them on a chart. Only a bounded stretch
 * counts, so a pass over part of a series gives what a pass over all of it does.
 */
import { clamp } from '../../maths/numbers.js';
import { RunningMeans, runningPeaks, runningQuantiles } from '../../maths/windows.js';
import { isBad, isDeparture } from '../../model/finding.js';
import { DAY } from '../../time.js';
import type { Column } from './column.js';
import type { Scale } from './scale.js';

/** How many earlier values count, and how many later ones, if they come within `WAIT`. */
export const BEHIND = 400;
export const AHEAD = 96;
export const WAIT = DAY;

/** The features, by what they are about. A stored model depends on their order and meaning. */
const OWN = {
  variable: ['variable'],
  level: ['level', 'fleetLevel', 'nearLevel', 'farLevel'],
  step: ['stepIn', 'stepOut', 'offNear', 'offMiddle', 'offMiddleByRoughness'],
  shift: ['offFar', 'sinceEarlier', 'untilLater', 'offBeforeJump', 'jumpsCancel'],
  jump: ['lastJump', 'sinceJump', 'nextJump', 'untilJump', 'recentJump'],
  rough: ['rough8', 'rough32', 'rough128', 'rough400', 'rougher', 'range', 'headroom', 'footroom'],
  flat: ['run', 'repeats'],
  gap: ['lastGap', 'sinceGap', 'nextGap', 'untilGap'],
  checks: ['finding', 'doubtsAhead', 'faultsAhead', 'faultsFarAhead'],
} as const;

/** How large these are among the device's other variables gives two more features each: the mean and the largest. */
const SHARED = ['offNear', 'offMiddle', 'rough8', 'run', 'faultsAhead', 'rough32'] as const;

export type Topic = keyof typeof OWN | 'others';

const NAMES = Object.values(OWN).flat();

/** Each feature's place. */
export const AT = Object.fromEntries(NAMES.map((name, i) => [name, i])) as Record<
  (typeof NAMES)[number],
  number
>;

/** Each feature's topic. */
export const TOPICS: readonly Topic[] = [
  ...Object.entries(OWN).flatMap(([topic, names]) => names.map(() => topic as Topic)),
  ...Array<Topic>(1 + 2 * SHARED.length).fill('others'),
];
export const WIDTH = TOPICS.length;

/** No value is further than this from its centre, in spreads, so that a sentinel swamps nothing. */
const FARTHEST = 1000;
/** A step or a distance beyond this many usual steps counts as this many, where several are averaged. */
const LARGEST_SIZE = 50;
/** A jump is between the medians of this many values on each side. */
const JUMP = 7;
/** An interval is a gap if it is this much longer than the one before. */
const GAP = 1.5;

export interface ScaledColumn {
  readonly column: Column;
  /** The sensor's own, and its variable's over the whole fleet. */
  readonly scale: Scale;
  readonly fleet: Scale;
}

export interface Described {
  /** The place in its column of the first value that is described, and of the first that is not. */
  readonly first: number;
  readonly end: number;
  /** `WIDTH` for each value. */
  readonly features: Float32Array;
}

/** Describes one device's values from after one time up to another. */
export function describe(
  sensors: readonly ScaledColumn[],
  after: number,
  until: number,
): Described[] {
  const described = sensors.map((sensor, variable) => {
    const [first, end] = [sensor.column.countUpTo(after), sensor.column.countUpTo(until)];
    return { first, end, features: describeSensor(sensor, variable, first, end) };
  });
  addOthers(sensors, described);
  return described;
}

/** The series that features are read from. Values are in usual steps from the centre. */
function seriesOf(
  { column, scale: [centre, spread, step] }: ScaledColumn,
  start: number,
  count: number,
): Record<'x' | 'roughness' | 'repeats' | 'gaps' | 'doubts' | 'faults', Float32Array> {
  const [x, roughness, repeats, gaps, doubts, faults] = Array.from(
    { length: 6 },
    () => new Float32Array(count),
  );
  const { times, values, findings } = column;
  for (let i = 0, at = start; i < count; i++, at++) {
    x[i] = (clamp((values[at] - centre) / spread, -FARTHEST, FARTHEST) * spread) / step;
    const finding = findings[at];
    if (finding) [doubts[i], faults[i]] = [1, isBad(finding) ? 2 : Number(isDeparture(finding))];
    if (i === 0) continue;
    roughness[i] = Math.sqrt(Math.min(Math.abs(x[i] - x[i - 1]), LARGEST_SIZE));
    repeats[i] = Number(x[i] === x[i - 1]);
    if (i > 1)
      gaps[i] = Math.min((times[at] - times[at - 1]) / (times[at - 1] - times[at - 2]), FARTHEST);
  }
  return { x, roughness, repeats, gaps, doubts, faults };
}

/** A jump is a step that the following values keep to. It is known `JUMP` values later, and is listed there. */
function jumpsIn(x: Float32Array, medians: Float32Array): Float32Array {
  const jumps = new Float32Array(x.length);
  for (let i = JUMP + 1; i < x.length; i++) {
    const step = x[i - JUMP + 1] - x[i - JUMP];
    const kept = medians[i] - medians[i - JUMP];
    if (step * kept > 0) jumps[i] = Math.abs(step) < Math.abs(kept) ? step : kept;
  }
  return jumps;
}

function describeSensor(
  scaled: ScaledColumn,
  variable: number,
  first: number,
  end: number,
): Float32Array {
  const { column, scale, fleet } = scaled;
  const features = new Float32Array((end - first) * WIDTH);
  const start = Math.max(first - BEHIND, 0);
  const count = end > first ? Math.min(end + AHEAD, column.times.length) - start : 0;
  const { x, roughness, repeats, gaps, doubts, faults } = seriesOf(scaled, start, count);
  const times = column.times.slice(start, start + count);
  const perSpread = scale[1] / scale[2];

  const [near, middle, far] = [JUMP, 33, 2 * AHEAD + 1].map((width) => runningQuantiles(x, width));
  const [rough, flat, doubted, faulty] = [roughness, repeats, doubts, faults.map(Math.sign)].map(
    (series) => new RunningMeans(series),
  );
  const jumps = jumpsIn(x, near.median);
  const sizes = jumps.map(Math.abs);
  const [lastJumps, nearJumps] = [BEHIND - 2 * JUMP, AHEAD - JUMP].map((width) =>
    runningPeaks(sizes, width),
  );
  const [lastGaps, nearGaps] = [BEHIND - 2, AHEAD].map((width) => runningPeaks(gaps, width));

  // `last` is the latest value that may be used. All from `runFrom` to `runTo` equal this one.
  let [last, runFrom, runTo] = [0, 0, -1];
  for (let i = first - start, f = 0; i < end - start; i++, f += WIDTH) {
    while (last + 1 < count && last < i + AHEAD && times[last + 1] <= times[i] + WAIT) last++;
    if (i > runTo) {
      for (runFrom = i; runFrom > 0 && repeats[runFrom];) runFrom--;
      for (runTo = i; runTo + 1 < count && repeats[runTo + 1];) runTo++;
    }
    const by16 = Math.min(i + 16, last);
    const level = middle.median[by16];
    const fleetLevel = (column.values[start + i] - fleet[0]) / fleet[1];
    const rough32 = rough.of(i - 16, by16);
    const rough400 = rough.of(i - 300, last) + 0.1;
    const lastJump = lastJumps[Math.min(i + JUMP - 1, last)];
    const nextJump = nearJumps[last];

    features[f + AT.variable] = variable;
    features[f + AT.level] = x[i] / perSpread;
    features[f + AT.fleetLevel] = clamp(fleetLevel, -FARTHEST, FARTHEST);
    features[f + AT.nearLevel] = level / perSpread;
    features[f + AT.farLevel] = far.median[last] / perSpread;

    features[f + AT.stepIn] = x[i] - x[Math.max(i - 1, 0)];
    features[f + AT.stepOut] = x[Math.min(i + 1, last)] - x[i];
    features[f + AT.offNear] = x[i] - near.median[Math.min(i + 3, last)];
    features[f + AT.offMiddle] = x[i] - level;
    features[f + AT.offMiddleByRoughness] = (x[i] - level) / (rough32 * rough32 + 0.1);

    features[f + AT.offFar] = (x[i] - far.median[last]) / perSpread;
    features[f + AT.sinceEarlier] = (level - far.median[Math.max(i - 200, 0)]) / perSpread;
    features[f + AT.untilLater] = (level - middle.median[last]) / perSpread;
    features[f + AT.offBeforeJump] = x[i] - near.median[Math.max(lastJump - JUMP, 0)];
    features[f + AT.jumpsCancel] =
      Math.min(sizes[lastJump], sizes[nextJump]) * -Math.sign(jumps[lastJump] * jumps[nextJump]);

    features[f + AT.lastJump] = jumps[lastJump];
    features[f + AT.sinceJump] = i - lastJump;
    features[f + AT.nextJump] = jumps[nextJump];
    features[f + AT.untilJump] = nextJump - i;
    features[f + AT.recentJump] = jumps[nearJumps[Math.min(i + JUMP - 1, last)]];

    features[f + AT.rough8] = rough.of(i - 3, Math.min(i + 4, last));
    features[f + AT.rough32] = rough32;
    features[f + AT.rough128] = rough.of(i - 64, Math.min(i + 64, last));
    features[f + AT.rough400] = rough400;
    features[f + AT.rougher] = rough32 / rough400;
    features[f + AT.range] = (middle.most[by16] - middle.least[by16]) / perSpread;
    features[f + AT.headroom] = (far.most[last] - far.median[last]) / perSpread;
    features[f + AT.footroom] = (far.median[last] - far.least[last]) / perSpread;

    features[f + AT.run] = Math.min(i - runFrom, BEHIND - 1) + Math.min(runTo, last) - i;
    features[f + AT.repeats] = flat.of(i - 32, Math.min(i + 32, last));

    features[f + AT.lastGap] = gaps[lastGaps[i]];
    features[f + AT.sinceGap] = gaps[lastGaps[i]] > GAP ? i - lastGaps[i] : BEHIND;
    features[f + AT.nextGap] = gaps[nearGaps[last]];
    features[f + AT.untilGap] = gaps[nearGaps[last]] > GAP ? nearGaps[last] - i : BEHIND;

    // These look only ahead, since a model's findings may have replaced the checks' earlier ones.
    features[f + AT.finding] = doubts[i] + faults[i];
    features[f + AT.doubtsAhead] = doubted.of(i, by16);
    features[f + AT.faultsAhead] = faulty.of(i, by16);
    features[f + AT.faultsFarAhead] = faulty.of(i, last);
  }
  return features;
}

/** Fills in the features that come from the device's other variables in the same reading. */
function addOthers(sensors: readonly ScaledColumn[], described: readonly Described[]): void {
  const spans = sensors.map(({ column }, s) =>
    column.rows.slice(described[s].first, described[s].end),
  );
  const firstRow = Math.min(...spans.map((rows) => rows[0] ?? Infinity));
  const rowCount = Math.max(...spans.map((rows) => (rows.at(-1) ?? -Infinity) + 1 - firstRow), 0);
  const counts = new Float32Array(rowCount);
  for (const rows of spans) for (const row of rows) counts[row - firstRow]++;

  SHARED.forEach((name, k) => {
    const [from, to] = [AT[name], NAMES.length + 1 + 2 * k];
    const [sums, largest, second] = [0, 0, 0].map(() => new Float32Array(rowCount));
    spans.forEach((rows, s) => {
      const { features } = described[s];
      for (let i = 0; i < rows.length; i++) {
        const row = rows[i] - firstRow;
        const size = Math.min(Math.abs(features[i * WIDTH + from]), LARGEST_SIZE);
        sums[row] += size;
        second[row] = Math.max(second[row], Math.min(largest[row], size));
        largest[row] = Math.max(largest[row], size);
      }
    });
    spans.forEach((rows, s) => {
      const { features } = described[s];
      for (let i = 0; i < rows.length; i++) {
        const row = rows[i] - firstRow;
        const size = Math.min(Math.abs(features[i * WIDTH + from]), LARGEST_SIZE);
        features[i * WIDTH + NAMES.length] = counts[row];
        features[i * WIDTH + to] = (sums[row] - size) / Math.max(counts[row] - 1, 1);
        features[i * WIDTH + to + 1] = size === largest[row] ? second[row] : largest[row];
      }
    });
  });
}
