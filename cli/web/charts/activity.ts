import * as Plot from '@observablehq/plot';
import type { Frame, Period } from '../data.js';
import { count, counted, moment, percent } from '../format.js';
import { clockScale } from './clock.js';
import { REFUSED, TIP } from './marks.js';

/** A short history is drawn as part of a longer one, not as a few huge bars. */
const LEAST_PERIODS = 20;

export interface Activity {
  readonly clock: Frame['clock'];
  /** Oldest first, and at least one. */
  readonly periods: readonly Period[];
  readonly rejectRate: number;
}

export function drawThroughput(activity: Activity): Plot.PlotOptions {
  const perSecond = (period: Period): number =>
    (1000 * total(period)) / Math.max(period.to - period.from, 1);
  const refused = (period: Period): number => perSecond(period) * refusedShare(period);
  const red = Plot.rectY(activity.periods, { x1: 'from', x2: 'to', y: refused, fill: REFUSED });
  const label = 'Readings a second, refused in red';
  return bars(activity, perSecond, 'var(--series-0)', { label }, red);
}

export function drawRefusals(activity: Activity): Plot.PlotOptions {
  const { periods, rejectRate } = activity;
  const share = (period: Period): number => 100 * refusedShare(period);
  const setting = 100 * rejectRate;
  const domain = [0, Math.max(2 * setting, ...periods.map(share))];
  const what = periods.some(partOf) ? 'Refused whole or in part' : 'Rejected or invalid';
  const label = `${what}${periods.some(({ flagged }) => flagged) ? ', or would have been' : ''} (%)`;
  const rule = Plot.ruleY([setting], { stroke: 'var(--text)', strokeDasharray: '4 4' });
  return bars(activity, share, REFUSED, { label, domain }, rule);
}

function refusedShare(period: Period): number {
  const { rejected, invalid, flagged = 0 } = period;
  return (rejected + invalid + partOf(period) + flagged) / (total(period) || 1);
}

/** The accepted readings that lost a value. Where only the values are counted, each is taken to be of another reading. */
function partOf({ partial, withheld = 0, accepted }: Period): number {
  return partial ?? Math.min(withheld, accepted);
}

function total({ accepted, rejected, invalid }: Period): number {
  return accepted + rejected + invalid;
}

function bars(
  { clock, periods }: Activity,
  height: (period: Period) => number,
  colour: string,
  y: Plot.ScaleOptions,
  onTop: Plot.Markish,
): Plot.PlotOptions {
  const last = periods[periods.length - 1];
  const room = clock === 'time' ? LEAST_PERIODS * (last.to - last.from) : 0;
  const title = (period: Period): string =>
    [
      `Up to ${moment(period.to, clock)}`,
      `${count(period.accepted)} accepted`,
      ...(period.partial ? [`${count(period.partial)} of them with a bad value`] : []),
      ...(period.withheld ? [`${counted(period.withheld, 'value')} withheld`] : []),
      ...(period.flagged ? [`${count(period.flagged)} of them would have been rejected`] : []),
      `${count(period.rejected)} rejected (${percent(period.rejected, total(period))})`,
      `${count(period.invalid)} invalid`,
    ].join('\n');
  const fill = `color-mix(in srgb, ${colour} 80%, var(--surface))`;
  const span = { x1: 'from', x2: 'to', y: height };
  const middle = ({ from, to }: Period): number => (from + to) / 2;
  return {
    height: 152,
    marginLeft: 48,
    marginTop: 8,
    marginRight: 24,
    marginBottom: clock === 'time' ? 34 : 24,
    x: clockScale(clock, [Math.min(periods[0].from, last.to - room), last.to]),
    y: { grid: true, nice: true, tickSize: 0, tickSpacing: 30, ...y },
    marks: [
      Plot.rectY(periods, { ...span, fill, insetRight: 0.5 }),
      // A short period among long silences would be too thin to see.
      Plot.ruleX(periods, { x: middle, y: height, stroke: fill }),
      Plot.ruleY([0], { stroke: 'var(--border)' }),
      onTop,
      Plot.tip(periods, Plot.pointerX({ ...span, title, ...TIP })),
    ],
  };
}
