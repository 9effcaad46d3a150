/** Draws from a lesson the values to train and to test on, in a number that does not grow with it. */
import { groupBy, range } from '../../collections.js';
import { countUpTo, sum } from '../../maths/numbers.js';
import type { Random } from '../../maths/random.js';
import type { Label } from '../../model/finding.js';
import type { Column } from './column.js';
import { describe, WIDTH, type ScaledColumn } from './features.js';
import type { LabelledDevice } from './lesson.js';

/** About this many values of each label are drawn. Those with none show how much else a model would withhold. */
const MOST = { bad: 6000, good: 60_000, none: 10_000 };

/** This many readings of a device are described at a time. */
const BLOCK = 20_000;

/** The lesson is cut by time into this many periods, each with as much of what was flagged. */
export const PERIODS = 3;

export interface ScaledDevice extends LabelledDevice {
  readonly sensors: readonly ScaledColumn[];
}

export interface Example {
  readonly variable: number;
  readonly label: Label;
  /** How many values it stands for. */
  readonly weight: number;
  /** The length of its stretch, if it is bad. */
  readonly stretch: number;
  readonly period: number;
  /** Whether the checks withhold it. */
  readonly isCaught: boolean;
}

export interface Examples {
  readonly all: readonly Example[];
  /** `WIDTH` for each. */
  readonly features: Float32Array;
  /** When the last period begins. */
  readonly laterFrom: number;
}

/** Neighbouring values that were flagged as bad. */
interface Stretch {
  readonly start: number;
  length: number;
}

/** For each value, its stretch, if it was flagged as bad. */
function stretchesOf({ times }: Column, labels: readonly Label[]): (Stretch | undefined)[] {
  let stretch: Stretch | undefined;
  return labels.map((label, i) => {
    if (label !== 'bad') return (stretch = undefined);
    stretch ??= { start: times[i], length: 0 };
    stretch.length++;
    return stretch;
  });
}

/** A stretch counts by the square root of its length, or one long fault would be all that is learned. */
function worthOf({ length }: Stretch): number {
  return Math.sqrt(length);
}

export function drawExamples(devices: readonly ScaledDevice[], random: Random): Examples {
  const stretchesBy = devices.map(({ columns, labels }) =>
    columns.all.map((column, v) => stretchesOf(column, labels[v])),
  );
  const stretches = [...new Set(stretchesBy.flat(2))].filter((stretch) => stretch !== undefined);
  const cuts = cutsOf(stretches);
  const worth = sum(stretches.map(worthOf));
  const totals = { good: 0, none: 0, bad: 0 };
  for (const { labels } of devices)
    for (const column of labels) for (const label of column) totals[label ?? 'none']++;

  const all: Example[] = [];
  const drawn: Float32Array[] = [];
  devices.forEach(({ columns, labels, sensors }, d) => {
    for (const [after, until] of blocksOf(columns.all)) {
      describe(sensors, after, until).forEach(({ first, end, features }, variable) => {
        const { times, findings } = columns.all[variable];
        for (let i = first; i < end; i++) {
          const label = labels[variable][i];
          const stretch = stretchesBy[d][variable][i];
          const share = stretch
            ? worthOf(stretch) / stretch.length / worth
            : 1 / totals[label ?? 'none'];
          const chance = Math.min(share * MOST[label ?? 'none'], 1);
          if (random() >= chance) continue;
          const period = countUpTo(cuts, stretch?.start ?? times[i]);
          const isCaught = findings[i]?.quality === 'bad';
          const weight = 1 / chance;
          all.push({ variable, label, weight, stretch: stretch?.length ?? 0, period, isCaught });
          drawn.push(features.slice((i - first) * WIDTH, (i - first + 1) * WIDTH));
        }
      });
    }
  });
  const features = new Float32Array(all.length * WIDTH);
  drawn.forEach((example, i) => features.set(example, i * WIDTH));
  return { all, features, laterFrom: cuts[cuts.length - 1] };
}

/** The times at which the periods after the first begin. */
function cutsOf(stretches: readonly Stretch[]): number[] {
  const inOrder = [...groupBy(stretches, ({ start }) => start)]
    .map(([start, together]) => ({ start, worth: sum(together.map(worthOf)) }))
    .sort((a, b) => a.start - b.start);
  let before = 0;
  const worthBefore = inOrder.map(({ worth }) => (before += worth) - worth / 2);
  return range(PERIODS - 1).map((i) => {
    const earlier = countUpTo(worthBefore, (before * (i + 1)) / PERIODS);
    return inOrder[Math.min(Math.max(earlier, i + 1), inOrder.length - (PERIODS - 1 - i))].start;
  });
}

function blocksOf(columns: readonly Column[]): [after: number, until: number][] {
  const { times } = columns.reduce((a, b) => (b.times.length > a.times.length ? b : a));
  return range(Math.ceil(times.length / BLOCK)).map((i) => [
    times[i * BLOCK - 1] ?? -Infinity,
    times[(i + 1) * BLOCK - 1] ?? Infinity,
  ]);
}
