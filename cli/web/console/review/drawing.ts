/** The chart of a sensor's history. */
import * as Plot from '@observablehq/plot';
import type { Estimated } from '../../../../lib/client/review/estimates.js';
import type { HistoryPoint } from '../../../../lib/client/review/history.js';
import { clamp, medianStep } from '../../../../lib/maths/numbers.js';
import type { Drawing } from '../../charts/chart.js';
import { clockScale } from '../../charts/clock.js';
import { REFUSED } from '../../charts/marks.js';
import { number } from '../../format.js';
import type { Span } from '../../parts/layout.js';
import { covers, previewOf, type Proposal } from './proposal.js';

export const SLICES = 1000;
export const HEIGHT = 340;
export const MARGINS = { marginTop: 8, marginRight: 52, marginBottom: 36, marginLeft: 60 };

/** A line is broken where its points are this many times further apart than usual. */
const GAP = 5;
/** A line shows its points where each has this many pixels. */
const ROOMY = 8;
const WASH = 'var(--estimate-wash)';
const VALUE_AXIS = { tickSize: 0, tickFormat: (tick: number) => number(tick), label: null };

interface Drawn {
  readonly span: Span;
  readonly points: readonly HistoryPoint[];
  readonly peer?: readonly HistoryPoint[];
  readonly estimates?: readonly Estimated[];
  readonly proposal: Proposal | null;
  /** Whether the axis takes in the withheld values too. Otherwise those beyond it are drawn at its edge. */
  readonly fitsAll: boolean;
}

export function drawHistory(drawn: Drawn, width: number): Drawing {
  const { span, points, peer = [], estimates = [], proposal, fitsAll } = drawn;
  const raw = points.map(([, value]) => value);
  const clean = points.map(([time, , value]) => (covers(proposal, time) ? null : value));
  const preview = points.map((own) => (covers(proposal, own[0]) ? previewOf(proposal, own) : null));
  const estimate = (errors: number): number[] =>
    estimates.map(([, mean, error]) => mean + errors * error);
  const fitted = [points.map(([, , value]) => value), estimate(0), preview, fitsAll ? raw : []];
  const [low, high] = rangeOf(fitted.flat()) ?? rangeOf(raw) ?? [0, 1];

  const step = usualStep(points);
  const marker = points.length * ROOMY < width ? 'dot' : 'none';
  const own = { ...along(points, step), marker } as const;
  const guessed = { ...along(estimates, step / 3), y: estimate(0), strokeDasharray: '3 3' };
  // A wild value, such as 3.4e38, would have coordinates beyond those that SVG can hold.
  const near = raw.map((value) =>
    clamp(value, low - 100 * (high - low), high + 100 * (high - low)),
  );
  const marked = points.filter(([time, , , held]) => held && time >= span.from && time < span.to);
  const y = marked.map(([, value]) => clamp(value, low, high));
  const fill = marked.map(([, , , held]) =>
    held?.quality === 'bad' ? REFUSED : 'var(--series-1)',
  );
  const frame = {
    height: HEIGHT,
    ...MARGINS,
    x: { ...clockScale('time', [span.from, span.to]), label: null },
  };
  return {
    ...frame,
    y: { ...VALUE_AXIS, domain: [low, high] },
    grid: true,
    color: { type: 'identity' },
    marks: [
      peer.length > 0 ? () => peerPlot(peer, { ...frame, width }) : null,
      Plot.areaY(estimates, { ...guessed, y1: estimate(-2), y2: estimate(2), fill: WASH }),
      Plot.line(estimates, { ...guessed, marker, stroke: 'var(--series-2)' }),
      Plot.line(points, { ...own, y: near, stroke: 'var(--border)', strokeWidth: 1 }),
      Plot.line(points, { ...own, y: clean, stroke: 'var(--series-0)' }),
      Plot.line(points, { ...own, y: preview, stroke: 'var(--text)', strokeDasharray: '6 3' }),
      Plot.dot(marked, { x: '0', y, fill }),
    ],
  };
}

/** The peer has an axis of its own, so it is a second plot that lies under the first. */
function peerPlot(peer: readonly HistoryPoint[], frame: Plot.PlotOptions): SVGElement {
  const line = Plot.line(peer, {
    ...along(peer, usualStep(peer)),
    y: '2',
    strokeWidth: 1,
    opacity: 0.6,
  });
  const scales = {
    x: { ...frame.x, axis: null },
    y: { ...VALUE_AXIS, axis: 'right', nice: true },
  } as const;
  return line.plot({ ...frame, ...scales, className: 'peer' }) as SVGElement;
}

/** The median time between points, and no less than a slice of their range, to which they may have been thinned. */
function usualStep(points: readonly HistoryPoint[]): number {
  const times = points.map(([time]) => time);
  return Math.max(medianStep(times) ?? 0, ((times.at(-1) ?? 0) - (times.at(0) ?? 0)) / SLICES);
}

/** Runs a line along the times of its points, which come first in each, and starts it anew after a gap. */
function along(points: readonly (HistoryPoint | Estimated)[], step: number): Plot.LineOptions {
  let run = 0;
  const z = points.map(([time], i) => (time - points[i - 1]?.[0] > GAP * step ? ++run : run));
  return { x: '0', z, clip: true };
}

/** With a margin. */
function rangeOf(cells: readonly (number | null)[]): [number, number] | undefined {
  const values = cells.filter((cell) => cell !== null);
  if (values.length === 0) return undefined;
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const margin = (most - least) / 20 || Math.abs(most) / 20 || 1;
  return [least - margin, most + margin];
}
