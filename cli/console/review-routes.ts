import * as z from 'zod';
import { correct, edits, flag, undoEdit, type Stack } from '../../lib/client/index.js';
import { viewLake } from '../../lib/client/lake.js';
import { estimatesFor } from '../../lib/client/review/estimates.js';
import { SensorHistory } from '../../lib/client/review/history.js';
import { ReviewQueue } from '../../lib/client/review/queue.js';
import { QUALITIES } from '../../lib/model/finding.js';
import { idOf, name, type Api, type Route } from './api.js';

/** What has been read is remembered for this many sensors and queues, at about 25 bytes for each value. */
const REMEMBERED = 8;
const MOST_SLICES = 2000;
const MOST_EDITS = 200;

const time = z.coerce.number().min(-8.64e15).max(8.64e15);
const range = { from: time.optional(), to: time.optional() };
const sensor = z.strictObject({ device: name, variable: name, ...range });
const stretch = sensor.extend({ from: time, to: time, note: z.string().max(200) });

export function reviewRoutes({ plain, shared, action }: Api): Record<string, Route> {
  const readers = new Map<string, object>();
  function remembered<T extends object>({ config }: Stack, key: unknown[], make: () => T): T {
    const id = JSON.stringify([config.type, config.variables, ...key]);
    const reader = readers.get(id) ?? make();
    readers.delete(id);
    readers.set(id, reader);
    for (const oldest of [...readers.keys()].slice(0, -REMEMBERED)) readers.delete(oldest);
    return reader as T;
  }

  const historyOf = (stack: Stack, device: string, variable: string): SensorHistory =>
    remembered(stack, [device, variable], () => new SensorHistory(device, variable));

  return {
    'GET /api/estimates': shared(sensor, async (stack, { device, variable, ...within }) => {
      const view = await viewLake(stack);
      return estimatesFor(
        stack,
        view,
        { device, variable },
        await historyOf(stack, device, variable).read(view, within, 10 * MOST_SLICES),
      );
    }),
    'GET /api/history': plain(
      sensor.extend({ slices: z.coerce.number().int().min(1).max(MOST_SLICES) }),
      async ({ stack }, { device, variable, slices, ...within }) =>
        historyOf(stack, device, variable).read(await viewLake(stack), within, slices),
    ),
    'GET /api/queue': shared(sensor.partial(), async (stack, { device, ...filter }) =>
      remembered(stack, [device], () => new ReviewQueue(device)).read(
        await viewLake(stack),
        filter,
      ),
    ),
    'GET /api/edits': shared(sensor, async (stack, filter) => {
      const all = await edits(stack, { ...filter, type: stack.config.type });
      return all
        .filter(({ kind, undoneBy }) => kind !== 'undo' && undoneBy === null)
        .slice(0, MOST_EDITS);
    }),
    'POST /api/flag': action(
      stretch.extend({ as: z.enum(QUALITIES), exceptBad: z.boolean().optional() }),
      (stack, body) => flag(stack, { ...body, type: stack.config.type }),
    ),
    'POST /api/correct': action(
      stretch.extend({ scale: z.number(), offset: z.number(), drift: z.number() }),
      (stack, body) => correct(stack, { ...body, type: stack.config.type }),
    ),
    'POST /api/undo': action(z.strictObject({ id: idOf('an edit') }), (stack, { id }) =>
      undoEdit(stack, id),
    ),
  };
}
