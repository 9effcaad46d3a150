/** Estimates across a sensor's gaps and doubtful stretches, for a chart. They are never stored. */
import type { Stack } from '../../store/stack.js';
import { take } from '../../collections.js';
import { clamp } from '../../maths/numbers.js';
import { markOn, valueIn } from '../../model/row.js';
import { holdsNumbers } from '../../config/kinds.js';
import { estimate, type Measured } from '../../publish/estimate/index.js';
import { stepsOf } from '../../publish/estimate/track.js';
import { between } from '../../store/lake/filter.js';
import { scan } from '../../store/lake/scan.js';
import type { LakeView } from '../../store/lake/view.js';
import type { History } from './history.js';

/** A chart of more values than this is too crowded for them. */
const MOST_SHOWN = 3000;
/** They are made from about this many readings on each side, of the device and of a few that are named like it. */
const CONTEXT = 1000;
const PEERS = 4;

export type Estimated = readonly [time: number, estimate: number, error: number];

/** @param shown The range, with all of its values. */
export async function estimatesFor(
  stack: Stack,
  view: LakeView,
  { device, variable }: { device: string; variable: string },
  shown: History,
): Promise<Estimated[]> {
  const { from, to, counts, points } = shown;
  const variables = stack.config.variables.filter(holdsNumbers);
  const own = variables.find(({ name }) => name === variable);
  if (!own || counts.values > MOST_SHOWN || points.length < 2) return [];
  const { interval, times } = stepsOf(points.map(([time]) => time));
  if (counts.suspect + counts.bad === 0 && times.length === points.length) return [];

  const filter = between('time', from - CONTEXT * interval, to + CONTEXT * interval);
  async function measured(name: string): Promise<Measured> {
    const rows = await take(
      scan(view, { device: name, filter, of: 'all' }),
      2 * (MOST_SHOWN + 2 * CONTEXT),
    );
    const steps = stepsOf(rows.map(({ row }) => row.time));
    const values = variables.map((each) => {
      const all = Array.from(steps.times, () => NaN);
      if (name === device || each === own)
        rows.forEach(
          ({ values: clean, marks }, i) =>
            (all[steps.places[i]] = markOn(marks, each.name)
              ? NaN
              : Number(valueIn(clean, each.name) ?? NaN)),
        );
      return all;
    });
    return { times: [...steps.times], values };
  }
  const { roster } = stack.health;
  const named = [
    ...(await take(roster.list(device), PEERS)),
    ...(await take(roster.list(), PEERS + 1)),
  ];
  const devices = await Promise.all(
    [...new Set([device, ...named])].slice(0, PEERS + 1).map(measured),
  );

  const found: Estimated[] = [];
  const { min = -Infinity, max = Infinity } = own;
  estimate(devices, variables, (at, value, error) => {
    const time = devices[0].times[at.index];
    if (at.device === 0 && variables[at.variable] === own && time >= from && time < to)
      found.push([time, clamp(value, min, max), error]);
  });
  return found;
}
