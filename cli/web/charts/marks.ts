/** How readings are drawn. Shape says whatever colour says, so neither has to be told apart alone. */
import * as Plot from '@observablehq/plot';
import type { Frame, Point } from '../data.js';
import { moment, shorten } from '../format.js';
import type { Axis } from './axis.js';

const COLOURS = 7;
const SHAPES = ['circle', 'square', 'triangle', 'diamond', 'star'] as const;

export const REFUSED = 'var(--refused)';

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

export function isObjectedTo({ point }: Placed): boolean {
  return point.detail !== null;
}

/** A cross for each point, and an arrow for one that lies beyond the edge. */
export function crosses(placed: readonly Placed[], stroke = REFUSED, r = 3.4): Plot.Markish {
  const within = placed.filter(({ bearing }) => bearing === null);
  const cross = { x: 'x', y: 'y', symbol: 'times', r } as const;
  return [
    Plot.dot(within, { ...cross, stroke: 'var(--surface)', strokeWidth: r, strokeOpacity: 0.8 }),
    Plot.dot(within, { ...cross, stroke, strokeWidth: r / 2.2, strokeLinecap: 'round' }),
    arrows(placed, stroke),
  ];
}

export function arrows(placed: readonly Placed[], stroke: string): Plot.Markish {
  const beyond = placed.filter(({ bearing }) => bearing !== null);
  return Plot.vector(beyond, { x: 'x', y: 'y', rotate: 'bearing', length: 15, stroke });
}

/** Says what the reading under the pointer is. */
export function tip(placed: readonly Placed[], frame: Frame, axes: readonly Axis[]): Plot.Markish {
  const title = ({ point }: Placed): string => {
    const { device, partition, detail, time } = point;
    const lines = [
      [device && shorten(device), moment(time, frame.clock)].filter(Boolean).join(' · '),
      ...axes.map((axis) => axis.describe(point)),
      partition === null ? '' : `Stored in ${shorten(partition)}`,
      detail === null ? '' : `${partition === null ? 'Rejected' : 'Flagged'}: ${detail}`,
    ];
    return [...new Set(lines)].filter(Boolean).join('\n');
  };
  return Plot.tip(placed, Plot.pointer({ x: 'x', y: 'y', title, ...TIP }));
}

export const TIP = { lineWidth: 26, lineHeight: 1.3, fontSize: 12, stroke: 'var(--border)' };
