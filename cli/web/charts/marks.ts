/** How readings are drawn. Shape says whatever colour says, so neither has to be told apart alone. */
import * as Plot from '@observablehq/plot';
import { groupBy } from '../../../lib/collections.js';
import type { Frame, Point } from '../data.js';
import { describeMark, moment } from '../format.js';
import type { Axis } from './axis.js';
import { standingOf } from './blame.js';
import { wrap } from './text.js';

const COLOURS = 7;
const SHAPES = ['circle', 'square', 'triangle', 'diamond', 'star'] as const;

/** In Latin letters, so that a tip fits a phone. Plot itself breaks lines only at spaces. */
const TIP_WIDTH = 40;

export const REFUSED = 'var(--refused)';
const SUSPECT = 'var(--warning)';
const MUTED = 'var(--muted)';

export interface Look {
  readonly colour: string;
  readonly shape: (typeof SHAPES)[number];
}

/** Colours and shapes cycle at different lengths, so the first 35 partitions all differ. */
export function lookOf(partition: number): Look {
  return {
    colour: `var(--series-${partition % COLOURS})`,
    shape: SHAPES[partition % SHAPES.length],
  };
}

export interface Placed {
  readonly point: Point;
  readonly x: number;
  readonly y: number;
  /** For a point that was moved to the edge, the direction in which it lies, in degrees. */
  readonly bearing: number | null;
}

/** Leaves out the points that lack either value. */
export function place(points: readonly Point[], across: Axis, up: Axis): Placed[] {
  return points.flatMap((point) => {
    const [x, y] = [across.place(point), up.place(point)];
    if (!x || !y) return [];
    const bearing = x.beyond || y.beyond ? (Math.atan2(x.beyond, y.beyond) * 180) / Math.PI : null;
    return { point, x: x.at, y: y.at, bearing };
  });
}

export function isWithin({ bearing }: Placed): boolean {
  return bearing === null;
}

/**
 * Crosses out the points that were objected to, and rings the suspect ones. One that is at fault in
 * another variable looks ordinary here, so it lies faintly under the chart's `own` marks.
 * @param shown The indices of the chart's variables.
 */
export function withCrosses(
  own: Plot.Markish,
  placed: readonly Placed[],
  frame: Frame,
  shown: readonly number[],
): Plot.Markish[] {
  const groups = groupBy(placed, ({ point }) => standingOf(point, frame, shown));
  const [faint, bold, suspect] = (['elsewhere', 'refused', 'suspect'] as const).map(
    (standing) => groups.get(standing) ?? [],
  );
  const cross = (some: readonly Placed[], style: Plot.DotOptions): Plot.Markish =>
    Plot.dot(some.filter(isWithin), { x: 'x', y: 'y', symbol: 'times', r: 3.4, ...style });
  return [
    cross(faint, { stroke: MUTED, strokeWidth: 1, r: 2.5 }),
    own,
    cross(suspect, { symbol: 'circle', stroke: SUSPECT, strokeWidth: 1.3, r: 4.4 }),
    arrows(placed.filter((spot) => !bold.includes(spot))),
    cross(bold, { stroke: 'var(--surface)', strokeWidth: 3.2, strokeOpacity: 0.8 }),
    cross(bold, { stroke: REFUSED, strokeWidth: 1.6, strokeLinecap: 'round' }),
    arrows(bold, REFUSED),
  ];
}

function arrows(placed: readonly Placed[], stroke = MUTED): Plot.Markish {
  const beyond = placed.filter((spot) => !isWithin(spot));
  return Plot.vector(beyond, { x: 'x', y: 'y', rotate: 'bearing', length: 15, stroke });
}

/** Says what the reading under the pointer is. */
export function tip(placed: readonly Placed[], frame: Frame, axes: readonly Axis[]): Plot.Markish {
  const title = ({ point }: Placed): string => {
    const { device, partition, detail, time, marks = [] } = point;
    const lines = [
      [device, moment(time, frame.clock)].filter(Boolean).join(' · '),
      ...axes.map((axis) => axis.describe(point)),
      partition === null ? '' : `Stored in ${partition}`,
      ...(detail === null
        ? marks.map(describeMark)
        : [`${partition === null ? 'Rejected' : 'Flagged'}: ${detail}`]),
    ];
    return [...new Set(lines)]
      .filter(Boolean)
      .flatMap((line) => wrap(line, TIP_WIDTH))
      .join('\n');
  };
  return Plot.tip(placed, Plot.pointer({ x: 'x', y: 'y', title, ...TIP }));
}

export const TIP = { lineWidth: 26, lineHeight: 1.3, fontSize: 12, stroke: 'var(--border)' };
