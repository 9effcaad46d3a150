import type { ScaleOptions } from '@observablehq/plot';
import { byFrequency } from '../../../lib/collections.js';
import type { Variable } from '../../../lib/config/variables.js';
import { unitOf } from '../../../lib/model/units/recorded.js';
import { holdsNumbers } from '../../../lib/config/kinds.js';
import { clamp } from '../../../lib/maths/numbers.js';
import type { Frame, Point } from '../data.js';
import { labelOf, moment, quantity } from '../format.js';
import { isKept } from './blame.js';
import { clockScale } from './clock.js';
import { widthOf } from './text.js';

/** Stands where a variable's index would, for the time or the row. */
export const CLOCK = -1;

/** The bulk of the accepted readings leaves out this share at each end. */
const TAIL = 0.02;
/** An axis reaches this many of the bulk's spans beyond it, so no wild value squashes the rest. */
const REACH = 1.5;
/**
 * It reaches further for an episode or a new regime, whose shape is worth seeing: when more than
 * `share` of the points lie there. A line bears more squashing than a cloud of dots.
 */
const EPISODE = { cloud: { reach: 12, share: 0.1 }, line: { reach: 100, share: 0.02 } };
/** The difference of two ends must itself be a finite number. */
const FARTHEST = 1e300;
const MAX_CATEGORIES = 16;
/** The widest name that a tick has room for, in Latin letters. */
const TICK_WIDTH = 14;
const CHARACTER_WIDTH = 6.6;

export interface Axis {
  readonly scale: ScaleOptions;
  /** The room that its ticks need when it is the vertical axis. */
  readonly margin: number;
  /** What the ticks stand for, where they are numbers because the names are too long. */
  readonly key?: readonly string[];
  /** Null where the point has no value. `beyond` is -1 or 1 for one that was moved to an end. */
  place(point: Point): { at: number; beyond: number } | null;
  describe(point: Point): string;
}

/** What is drawn along an axis; or `all`, to span every value however wild. */
export type Fit = keyof typeof EPISODE | 'all';

export function axisOf(frame: Frame, index: number, points: readonly Point[], fit: Fit): Axis {
  if (index === CLOCK) {
    const axis = continuous(points, points, ({ time }) => time, fit === 'all' ? fit : 'cloud');
    return {
      ...axis,
      scale: clockScale(frame.clock, axis.scale.domain as number[]),
      margin: 56,
      describe: ({ time }) => moment(time, frame.clock),
    };
  }
  const variable = frame.variables[index];
  const numberOf = ({ values }: Point): number | null =>
    typeof values[index] === 'number' ? values[index] : null;
  const kept = points.filter((point) => isKept(point, frame, [index]));
  const axis = holdsNumbers(variable)
    ? continuous(points, kept, numberOf, fit)
    : categorical(points, variable, index);
  return {
    ...axis,
    scale: { ...axis.scale, label: labelOf(variable), tickSize: 0 },
    describe: ({ values }) => `${variable.name}: ${quantity(values[index], unitOf(variable))}`,
  };
}

function continuous(
  points: readonly Point[],
  usual: readonly Point[],
  valueOf: (point: Point) => number | null,
  fit: Fit,
): Omit<Axis, 'describe'> {
  const sorted = (some: readonly Point[]): number[] =>
    some.flatMap((point) => valueOf(point) ?? []).sort((a, b) => a - b);
  const [low, high] = widen(extent(spanned(sorted(points), sorted(usual), fit)));

  const size = Math.max(Math.abs(low), Math.abs(high));
  const isExtreme = size >= 1e12 || size < 1e-5;
  const wholeDigits = Math.max(1, Math.floor(Math.log10(size)) + 1);
  const decimals = Math.max(0, Math.ceil(-Math.log10((high - low) / 10)));
  const characters = isExtreme ? 9 : wholeDigits * 1.2 + decimals + 1;
  return {
    scale: { type: 'linear', domain: [low, high], ...(isExtreme && { tickFormat: '.4~e' }) },
    margin: Math.max(40, 12 + characters * CHARACTER_WIDTH),
    place(point) {
      const value = valueOf(point);
      if (value === null) return null;
      const at = clamp(value, low, high);
      return { at, beyond: Math.sign(value - at) };
    },
  };
}

function spanned(all: readonly number[], usual: readonly number[], fit: Fit): readonly number[] {
  if (fit === 'all' || usual.length === 0) return all;
  const cut = Math.floor(TAIL * usual.length);
  const bulk = extent(usual.slice(cut, usual.length - cut));
  const [low, high] = widen(bulk[0] < bulk[1] ? bulk : extent(usual));
  const [near, far] = [REACH, EPISODE[fit].reach].map((spans) => {
    const reach = spans * (high - low);
    return all.filter((value) => value >= low - reach && value <= high + reach);
  });
  return far.length - near.length > EPISODE[fit].share * all.length ? far : near;
}

function extent(sorted: readonly number[]): number[] {
  return [sorted.at(0), sorted.at(-1)].map((end = 0) => clamp(end, -FARTHEST, FARTHEST));
}

/** Gives a single value some room. */
function widen([low, high]: readonly number[]): [number, number] {
  const room = low < high ? 0 : Math.max(1, Math.abs(low) * 1e-8);
  return [low - room, high + room];
}

function categorical(
  points: readonly Point[],
  variable: Variable,
  index: number,
): Omit<Axis, 'describe'> {
  const textOf = ({ values }: Point): string | null => values[index]?.toString() ?? null;
  const seen = points.flatMap((point) => textOf(point) ?? []);
  const names = variable.type === 'ordinal' ? variable.levels : commonest(seen);
  const isNumbered = names.some((name) => widthOf(name) > TICK_WIDTH);
  const labels = names.map((name, i) => (isNumbered ? `#${i + 1}` : name));
  if (seen.some((text) => !names.includes(text))) labels.push('(other)');
  return {
    scale: {
      type: 'linear',
      domain: [-0.4, labels.length - 0.6],
      ticks: labels.map((_, i) => i),
      tickFormat: (i: number) => labels[i],
    },
    margin: Math.max(40, 14 + CHARACTER_WIDTH * Math.max(...labels.map(widthOf))),
    key: isNumbered ? names.map((name, i) => `${labels[i]} ${name}`) : undefined,
    place(point) {
      const text = textOf(point);
      if (text === null) return null;
      return { at: names.includes(text) ? names.indexOf(text) : names.length, beyond: 0 };
    },
  };
}

function commonest(texts: readonly string[]): string[] {
  const kept = byFrequency(texts).slice(0, MAX_CATEGORIES);
  return kept.map(([text]) => text).sort((a, b) => a.localeCompare(b, 'en', { numeric: true }));
}
