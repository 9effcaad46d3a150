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
const MOST_READ = 2 * (MOST_SHOWN + 2 * CONTEXT);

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
  const charted = variables.find(({ name }) => name === variable);
  if (!charted || counts.values > MOST_SHOWN || points.length < 2) return [];
  const { interval, times } = stepsOf(points.map(([time]) => time));
  if (counts.suspect + counts.bad === 0 && times.length === points.length) return [];

  const filter = between('time', from - CONTEXT * interval, to + CONTEXT * interval);
  async function measured(name: string): Promise<Measured> {
    const rows = await take(scan(view, { device: name, filter, of: 'all' }), MOST_READ);
    const steps = stepsOf(rows.map(({ row }) => row.time));
    const values = variables.map((each) => {
      const all = Array.from(steps.times, () => NaN);
      if (name !== device && each !== charted) return all;
      for (const [i, { values: clean, marks }] of rows.entries())
        if (!markOn(marks, each.name))
          all[steps.places[i]] = Number(valueIn(clean, each.name) ?? NaN);
      return all;
    });
    return { times: [...steps.times], values };
  }
  const { roster } = stack.health;
  const [next, first] = [
    await take(roster.list(device), PEERS),
    await take(roster.list(), PEERS + 1),
  ];
  const names = [...new Set([device, ...next, ...first])].slice(0, PEERS + 1);
  const devices = await Promise.all(names.map(measured));

  const found: Estimated[] = [];
  const { min = -Infinity, max = Infinity } = charted;
  estimate(devices, variables, (at, value, error) => {
    const time = devices[0].times[at.index];
    if (at.device === 0 && variables[at.variable] === charted && time >= from && time < to)
      found.push([time, clamp(value, min, max), error]);
  });
  return found;
}
