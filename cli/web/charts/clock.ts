import type { ScaleOptions } from '@observablehq/plot';
import { DAY, iso, MINUTE, SECOND } from '../../../lib/time.js';
import type { Frame } from '../data.js';

/** A horizontal scale of times, or of rows. */
export function clockScale(clock: Frame['clock'], domain: readonly number[]): ScaleOptions {
  const shared = {
    domain,
    tickSize: 0,
    tickSpacing: (globalThis.innerWidth ?? Infinity) < 720 ? 65 : 115,
  } as const;
  if (clock === 'row') return { ...shared, type: 'linear', label: 'Row', tickFormat: ',~f' };
  const span = domain[1] - domain[0];
  // Plot's own labels suit days and longer, but below that they use a 12-hour clock and no date.
  return { ...shared, type: 'utc', label: 'Time (UTC)', ...(span < 5 * DAY && { tickFormat }) };
}

/** The time of day as finely as the ticks differ, over the date wherever that changes. Only the first has the year, to fit a phone. */
function tickFormat(tick: Date, i: number, ticks: readonly Date[] = []): string {
  const areWhole = (unit: number): boolean => ticks.every((other) => +other % unit === 0);
  const [day, time] = iso(+tick).split('T');
  const isNewDay = i === 0 || !iso(+ticks[i - 1]).startsWith(day);
  const date = isNewDay ? `\n${i === 0 ? day : day.slice(5)}` : '';
  return time.slice(0, areWhole(MINUTE) ? 5 : areWhole(SECOND) ? 8 : 12) + date;
}
