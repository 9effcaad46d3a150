/** The chart of a sensor's history. */
import * as Plot from '@observablehq/plot';
import type { Estimated } from '../../../../lib/client/review/estimates.js';
import type { HistoryPoint } from '../../../../lib/client/review/history.js';
import { clamp, medianStep } from '../../../../lib/maths/numbers.js';
import type { Drawing } from '../../charts/chart.js';
import { clockScale } from '../../charts/clock.js';
import { number } from '../../format.js';
import type { Span } from '../../parts/layout.js';
import { previewOf, type Proposal } from './proposal.js';

export const SLICES = 1000;
export const HEIGHT = 340;
export const MARGINS = { marginTop: 8, marginRight: 44, marginBottom: 36, marginLeft: 52 };

/** A line is broken where its points are this many times further apart than usual. */
const GAP = 5;
/** A line shows its points where each has this many pixels. */
const ROOMY = 8;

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
  const isProposed = (time: number): boolean =>
    !!proposal?.action && time >= proposal.from && time < proposal.to;
  const raw = points.map(([, value]) => value);
  const clean = points.map(([time, , value]) => (isProposed(time) ? null : value));
  const preview = points.map((own) =>
    proposal && isProposed(own[0]) ? previewOf(proposal, own) : null,
  );
  const usable = [...points.map(([, , value]) => value), ...estimates.map(([, mean]) => mean)];
  const domain = rangeOf([...usable, ...preview, ...(fitsAll ? raw : [])]) ??
    rangeOf(raw) ?? [0, 1];

  const step = usualStep(points);
  const own = {
    ...along(points, step),
    marker: points.length * ROOMY < width ? 'dot' : 'none',
  } as const;
  const estimated = along(estimates, step / 3);
  const edge = (errors: number): number[] =>
    estimates.map(([, mean, error]) => mean + errors * error);
  const dots = (quality: string, fill: string): Plot.Markish => {
    const marked = points.filter(
      ([time, , , held]) => held?.quality === quality && time >= span.from && time < span.to,
    );
    return Plot.dot(marked, {
      x: '0',
      y: marked.map(([, value]) => clamp(value, ...domain)),
      fill,
    });
  };
  const x = { ...clockScale('time', [span.from, span.to]), label: null };
  const y = {
    type: 'linear',
    tickSize: 0,
    tickFormat: (tick: number) => number(tick),
    label: null,
  } as const;
  // The peer has an axis of its own, so it is a second plot that lies under the first.
  const peerPlot = (): SVGElement | HTMLElement =>
    Plot.plot({
      ...{ width, height: HEIGHT, ...MARGINS, className: 'peer' },
      x: { ...x, axis: null },
      y: { ...y, axis: 'right', nice: true },
      marks: [
        Plot.line(peer, { ...along(peer, usualStep(peer)), y: '2', strokeWidth: 1, opacity: 0.6 }),
      ],
    });
  return {
    ...{ height: HEIGHT, ...MARGINS, grid: true, x, y: { ...y, domain } },
    marks: [
      peer.length > 0 ? (peerPlot as Plot.RenderFunction) : null,
      Plot.areaY(estimates, {
        ...estimated,
        y1: edge(-2),
        y2: edge(2),
        fill: 'var(--estimate-wash)',
      }),
      Plot.line(estimates, {
        ...estimated,
        y: '1',
        stroke: 'var(--series-2)',
        strokeDasharray: '3 3',
      }),
      Plot.line(points, { ...own, y: raw, stroke: 'var(--border)', strokeWidth: 1 }),
      Plot.line(points, { ...own, y: clean, stroke: 'var(--series-0)' }),
      Plot.line(points, { ...own, y: preview, stroke: 'var(--text)', strokeDasharray: '6 3' }),
      dots('suspect', 'var(--series-1)'),
      dots('bad', 'var(--refused)'),
    ],
  };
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
