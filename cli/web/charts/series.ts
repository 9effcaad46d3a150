import * as Plot from '@observablehq/plot';
import { holdsNumbers } from '../../../lib/config/kinds.js';
import { clamp } from '../../../lib/maths/numbers.js';
import type { Frame, IncidentChart, Point } from '../data.js';
import { axisOf, CLOCK, type Axis } from './axis.js';
import { isKept } from './blame.js';
import type { Drawing } from './chart.js';
import { isWithin, place, tip, withCrosses, type Placed } from './marks.js';

const LINE = 'var(--series-0)';
const PEER = { x: 'x', y: 'y', stroke: 'var(--muted)', opacity: 0.6, strokeWidth: 0.8, r: 1 };
/** The line bridges a few refused or missing values in a row, and breaks at this many. */
const GAP = 6;

/** With an `incident`, its time, the `expected` band and the device's `peers` are drawn behind. */
export interface Series extends Partial<IncidentChart> {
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
  const { frame, points, variable, fitAll, incident, peers = [], to = Infinity } = series;
  const all = [...points, ...peers.flatMap((peer) => peer.points)];
  // A silence has no readings to carry the axis on to when it was found.
  const found =
    incident?.kind === 'silent' ? [{ ...all[0], time: Math.min(incident.openedAt, to) }] : [];
  const across = axisOf(frame, CLOCK, [...all, ...found], fitAll || incident ? 'all' : 'line');
  const up = axisOf(frame, variable, all, fitAll ? 'all' : 'line');

  const placed = place(points, across, up);
  const accepted = placed.filter((spot) => isWithin(spot) && isKept(spot.point, frame, [variable]));
  const isLine = holdsNumbers(frame.variables[variable]);
  const own =
    isLine && accepted.length > 1
      ? Plot.line(withGaps(points, accepted), { x: 'x', y: 'y', stroke: LINE, strokeWidth: 1.2 })
      : Plot.dot(accepted, { x: 'x', y: 'y', fill: LINE, r: 2 });
  const drawPeer = isLine ? Plot.line : Plot.dot;
  const rows = Array.isArray(up.scale.ticks) ? up.scale.ticks.length : 0;
  return {
    height: Math.max(incident?.variable ? 340 : 172, 62 + 13 * rows),
    marginLeft: Math.max(up.margin, 52),
    marginTop: 8,
    marginRight: 20,
    marginBottom: 36,
    inset: 8,
    x: { ...across.scale, label: null },
    y: { tickSpacing: 32, ...up.scale, grid: true },
    keys: { y: up.key },
    marks: [
      backdrop(series, across, up),
      peers.map((peer) => drawPeer(place(peer.points, across, up).filter(isWithin), PEER)),
      withCrosses(own, placed, frame, [variable]),
      tip(placed, frame, [up]),
    ],
  };
}

function backdrop({ incident, expected }: Series, across: Axis, up: Axis): Plot.Markish {
  if (!incident) return null;
  const [x1, x2] = clamped([incident.startedAt, incident.closedAt ?? Infinity], across);
  const band = expected ? [clamped(expected, up)] : [];
  return [
    Plot.rect([0], { x1, x2, fill: 'var(--warning-wash)' }),
    Plot.rect(band, { y1: '0', y2: '1', fill: 'var(--series-2)', fillOpacity: 0.16 }),
  ];
}

function clamped(ends: readonly number[], { scale }: Axis): number[] {
  const [low, high] = scale.domain as number[];
  return ends.map((end) => clamp(end, low, high));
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
