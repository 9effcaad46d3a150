import * as Plot from '@observablehq/plot';
import { holdsNumbers } from '../../../lib/config/kinds.js';
import { hash53 } from '../../../lib/hash.js';
import type { Frame, Point } from '../data.js';
import { axisOf, CLOCK, type Axis } from './axis.js';
import { isKept } from './blame.js';
import type { Drawing } from './chart.js';
import { isWithin, lookOf, place, tip, withCrosses, type Look, type Placed } from './marks.js';

/** The readings of one category spread over this much of its room, so as not to hide each other. */
const JITTER = 0.6;

export interface Scatter {
  readonly frame: Frame;
  readonly points: readonly Point[];
  readonly partitions: readonly string[];
  readonly x: number;
  readonly y: number;
  readonly fitAll: boolean;
  /** The partition that stands out while the others fade, or '' for none. */
  readonly focus: string;
}

export function layOut(scatter: Scatter): { axes: Axis[]; placed: Placed[] } {
  const { frame, points, x, y, fitAll } = scatter;
  const [across, up] = [x, y].map((i) => axisOf(frame, i, points, fitAll ? 'all' : 'cloud'));
  const jitter = (index: number, { time, values }: Point, side: string): number => {
    if (index === CLOCK || holdsNumbers(frame.variables[index])) return 0;
    return JITTER * (hash53(`${side} ${time} ${values.join()}`) / 2 ** 53 - 0.5);
  };
  const placed = place(points, across, up).map((spot) => ({
    ...spot,
    x: spot.x + jitter(x, spot.point, 'x'),
    y: spot.y + jitter(y, spot.point, 'y'),
  }));
  return { axes: [across, up], placed };
}

export function drawScatter(scatter: Scatter, width: number): Drawing {
  const { frame, partitions, focus, x, y } = scatter;
  const { axes, placed } = layOut(scatter);
  const [across, up] = axes;
  const accepted = placed.filter((spot) => isKept(spot.point, frame, [x, y]));
  const inFocus = ({ point }: Placed): boolean => !focus || point.partition === focus;
  const look = ({ point }: Placed): Look =>
    lookOf(Math.max(0, partitions.indexOf(point.partition ?? '')));
  const r = accepted.length > 1000 || width < 500 ? 2.3 : 3;
  const dots = (some: readonly Placed[], fillOpacity: number): Plot.Markish =>
    Plot.dot(some.filter(isWithin), {
      ...{ x: 'x', y: 'y', r, fillOpacity },
      fill: (spot: Placed) => look(spot).colour,
      symbol: (spot: Placed) => look(spot).shape,
    });
  const faded = accepted.filter((spot) => !inFocus(spot));
  const own = [dots(faded, 0.08), dots(accepted.filter(inFocus), 0.75)];
  const ticks = across.scale.ticks;
  const isCrowded = Array.isArray(ticks) && (width - up.margin) / ticks.length < across.margin - 12;
  return {
    height: Math.min(420, Math.max(300, width * 0.6)),
    marginLeft: up.margin,
    marginTop: 8,
    marginRight: 16,
    marginBottom: isCrowded ? 14 + 0.7 * across.margin : x === CLOCK ? 34 : 24,
    inset: 10,
    grid: true,
    x: { ...across.scale, tickRotate: isCrowded ? -45 : 0 },
    y: { tickSpacing: 50, ...up.scale },
    keys: { x: across.key, y: up.key },
    color: { type: 'identity' },
    symbol: { type: 'identity' },
    marks: [...withCrosses(own, placed, frame, [x, y]), tip(placed, frame, axes)],
  };
}
