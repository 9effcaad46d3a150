import * as Plot from '@observablehq/plot';
import { holdsNumbers } from '../../../lib/config/kinds.js';
import type { Frame, Point } from '../data.js';
import { axisOf, CLOCK, type Axis } from './axis.js';
import { isKept, standingOf, type Standing } from './blame.js';
import type { Drawing } from './chart.js';
import { isWithin, place, tip, withCrosses, type Placed } from './marks.js';

const LINE = 'var(--series-0)';
/** The line bridges a few refused or missing values in a row, and breaks at this many. */
const GAP = 6;

export interface Series {
  readonly frame: Frame;
  /** In time order. */
  readonly points: readonly Point[];
  readonly variable: number;
  readonly fitAll: boolean;
}

/** The indices of the variables that have a value in any of the points. */
export function measuredIn({ variables }: Frame, points: readonly Point[]): number[] {
  return [...variables.keys()].filter((i) =>
    points.some(({ values }) => (values[i] ?? null) !== null),
  );
}

/** One variable of one device over time. */
export function drawSeries(series: Series): Drawing {
  const { frame, points, variable, fitAll } = series;
  const [across, up] = [CLOCK, variable].map((index) =>
    axisOf(frame, index, points, fitAll ? 'all' : 'line'),
  );
  return drawOnAxes(series, across, up);
}

export function drawOnAxes({ frame, points, variable }: Series, across: Axis, up: Axis): Drawing {
  const placed = place(points, across, up);
  const accepted = placed.filter((spot) => isWithin(spot) && isKept(spot.point, frame, [variable]));
  const own =
    holdsNumbers(frame.variables[variable]) && accepted.length > 1
      ? Plot.line(withGaps(points, accepted), { x: 'x', y: 'y', stroke: LINE, strokeWidth: 1.2 })
      : Plot.dot(accepted, { x: 'x', y: 'y', fill: LINE, r: 2 });
  const standing = (point: Point): Standing => standingOf(point, frame, [variable]);
  const rows = Array.isArray(up.scale.ticks) ? up.scale.ticks.length : 0;
  return {
    height: Math.max(172, 62 + 13 * rows),
    marginLeft: Math.max(up.margin, 52),
    marginTop: 8,
    marginRight: 20,
    marginBottom: 36,
    inset: 8,
    x: { ...across.scale, label: null },
    y: { tickSpacing: 32, ...up.scale, grid: true },
    keys: { y: up.key },
    marks: [...withCrosses(own, placed, standing, 3.4), tip(placed, frame, [up])],
  };
}

function withGaps(points: readonly Point[], drawn: readonly Placed[]): Pick<Placed, 'x' | 'y'>[] {
  const spots = new Map(drawn.map((spot) => [spot.point, spot]));
  let skipped = 0;
  return points.flatMap((point) => {
    const spot = spots.get(point);
    skipped = spot ? 0 : skipped + 1;
    return spot ?? (skipped === GAP ? { x: NaN, y: NaN } : []);
  });
}
