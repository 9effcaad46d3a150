/** From a sensor's history to the chart's series. */
import uPlot from 'uplot';
import type { Estimated } from '../../../../lib/client/review/estimates.js';
import type { History, HistoryPoint } from '../../../../lib/client/review/history.js';
import { clamp, medianStep } from '../../../../lib/maths/numbers.js';
import { previewOf, type Proposal } from './proposal.js';

export const SLICES = 1000;

/** A line is broken where its points are this many times further apart than usual. */
const GAP = 5;

/** uPlot's mode in which a null also covers the times that only other series have next to it. */
const BREAKS_THE_LINE = 2;

type Cell = number | null;
type Table = [times: number[], ...series: Cell[][]];

export interface Drawn {
  readonly history: History;
  readonly peer?: History;
  readonly estimates?: readonly Estimated[];
  readonly proposal: Proposal | null;
  /** Whether the axis takes in the withheld values too. Otherwise those beyond it are drawn at its edge. */
  readonly fitsAll: boolean;
}

/** The order of the series after the times. */
export const LINES = [
  'peer',
  'upper',
  'lower',
  'estimate',
  'raw',
  'clean',
  'preview',
  'suspect',
  'bad',
] as const;

export function linesOf({ history, peer, estimates = [], proposal, fitsAll }: Drawn): {
  data: uPlot.AlignedData;
  range: [number, number];
} {
  const isProposed = (time: number): boolean =>
    !!proposal?.action && time >= proposal.from && time < proposal.to;
  const preview = (point: HistoryPoint): Cell =>
    proposal && isProposed(point[0]) ? previewOf(proposal, point) : null;
  const range = rangeOf([
    ...history.points.flatMap((point) => [fitsAll ? point[1] : null, point[2], preview(point)]),
    ...estimates.map(([, estimate]) => estimate),
  ]) ??
    rangeOf(history.points.map(([, raw]) => raw)) ?? [0, 1];
  const inSight = (value: number): number => clamp(value, range[0], range[1]);
  const marked =
    (quality: string) =>
    ([, raw, , held]: HistoryPoint): Cell =>
      held?.quality === quality ? inSight(raw) : null;

  const least = (history.to - history.from) / SLICES;
  const usual = usualStep(history.points, least);
  const tables = [
    tableOf(peer?.points ?? [], usualStep(peer?.points ?? [], least), [([, , clean]) => clean]),
    tableOf(estimates, usual / 3, [
      ([, mean, error]) => mean + 2 * error,
      ([, mean, error]) => mean - 2 * error,
      ([, mean]) => mean,
    ]),
    tableOf(history.points, usual, [
      ([, raw]) => raw,
      ([time, , clean]) => (isProposed(time) ? null : clean),
      preview,
      marked('suspect'),
      marked('bad'),
    ]),
  ];
  return {
    data: uPlot.join(
      tables,
      tables.map((table) => table.map(() => BREAKS_THE_LINE)),
    ),
    range,
  };
}

function usualStep(points: readonly HistoryPoint[], least: number): number {
  return Math.max(medianStep(points.map(([time]) => time)) ?? 0, least);
}

function tableOf<Point extends readonly [number, ...unknown[]]>(
  points: readonly Point[],
  step: number,
  cells: ((point: Point) => Cell)[],
): Table {
  const rows = points.flatMap((point, i): [number, Point | null][] =>
    point[0] - points[i - 1]?.[0] > GAP * step
      ? [
          [point[0] - step, null],
          [point[0], point],
        ]
      : [[point[0], point]],
  );
  return [
    rows.map(([time]) => time),
    ...cells.map((cell) => rows.map(([, point]) => point && cell(point))),
  ];
}

/** With a margin. */
function rangeOf(cells: readonly Cell[]): [number, number] | undefined {
  const values = cells.filter((cell) => cell !== null);
  if (values.length === 0) return undefined;
  const [least, most] = [Math.min, Math.max].map((pick) => values.reduce((a, b) => pick(a, b)));
  const margin = (most - least) / 20 || Math.abs(most) / 20 || 1;
  return [least - margin, most + margin];
}
