/** All that the console serves under /api. Whatever changes a stack is a POST. */
import type { FastifyInstance } from 'fastify';
import * as z from 'zod';
import * as client from '../../lib/client/index.js';
import { QUALITIES } from '../../lib/model/finding.js';
import { INCIDENT_KINDS } from '../../lib/config/kinds.js';
import { DAY, MINUTE } from '../../lib/time.js';
import { apiOf, name, type Api } from './api.js';
import type { Connection } from './connection.js';
import { readDevice, readDevices, readHealth, readIncident } from './health-reads.js';
import { readMatches, readOverview, readQuarantine, readSeries } from './reads.js';
import { MOST_SLICES, readEdits, ReviewReads } from './review-reads.js';

const idOf = (what: string): z.ZodString =>
  z.string().regex(/^[\w-]{1,64}$/, `must be the id of ${what}`);
const anyName = name.optional();
const note = z.string().max(200);

export function addRoutes(app: FastifyInstance, connection: Connection): void {
  const api = apiOf(app, connection);
  api.read('overview', {}, readOverview);
  api.action('adopt', {}, (stack) => client.adopt(stack));
  const terms = { entity: z.string().trim().min(1).max(1024), k: z.int().min(1).max(50) };
  api.post('entities', terms, (_, body, { watches }) => watches.entities(body));
  for (const add of [quarantineRoutes, healthRoutes, overrideRoutes, reviewRoutes]) add(api);
}

function quarantineRoutes({ get, read, action }: Api): void {
  const id = idOf('a quarantined reading or value');
  const filter = {
    device: anyName,
    variable: anyName,
    reason: anyName,
    partition: anyName,
    verdict: z.enum(['rejected', 'invalid']).optional(),
    kind: z.enum(['reading', 'value', 'fact']).optional(),
    cursor: id.optional(),
  };
  read('quarantine', filter, readQuarantine);
  get('matches', filter, readMatches);
  const chosen = { ids: z.array(id).min(1).max(100), force: z.boolean() };
  action('release', chosen, (stack, { ids, force }) => {
    const note = `${force ? 'Forced' : 'Judged again'} in the console`;
    return client.release(stack, ids, { force, note });
  });
}

/** Without a type, all but the reads of devices cover every type. */
function healthRoutes({ read, action }: Api): void {
  const id = idOf('an incident');
  const page = { group: anyName, cursor: z.string().min(1).max(1024).optional() };
  const state = z.enum(['open', 'closed']).default('open');
  const kind = z.enum(INCIDENT_KINDS).optional();
  read('health', { ...page, state, kind, device: anyName }, readHealth);
  read('incident', { id }, readIncident);

  const answer = { id, note: note.optional() };
  const resolution = z.enum(['real', 'recalibrated']);
  action('accept', { ...answer, resolution }, (stack, { id, note, resolution }) =>
    client.acceptIncident(stack, id, { note, resolution }),
  );
  action('acknowledge', answer, (stack, { id, note }) =>
    client.acknowledgeIncident(stack, id, { note }),
  );
  action('fault', answer, (stack, { id, note }) => client.confirmFault(stack, id, { note }));

  const device = name;
  const service = z.enum(['failing', 'healthy', 'retired']).optional();
  read('devices', { ...page, state: service, search: anyName }, readDevices);
  read('device', { device }, readDevice);
  read('series', { device }, readSeries);
  const relearning = { variable: anyName, note: note.optional(), moved: z.boolean().optional() };
  action('recalibrate', { device, ...relearning }, (stack, body) =>
    client.recalibrate(stack, body.device, body),
  );
  action('retire', { device }, (stack, body) => client.retireDevice(stack, body.device, body));
  action('erase', { device, confirm: z.string() }, (stack, body) =>
    client.eraseDevice(stack, body.device, body),
  );
}

function overrideRoutes({ action }: Api): void {
  const target = { device: anyName, group: anyName };
  const minutes = z
    .number()
    .min(1)
    .refine((length) => length * MINUTE <= 366 * DAY, 'must be at most a year');
  const endOf = (length: number, start: number): number => start + Math.round(length * MINUTE);
  const muting = { ...target, minutes, from: z.int().positive().optional(), note: note.optional() };
  action('mute', muting, (stack, { from = Date.now(), ...body }) =>
    client.mute(stack, { ...body, from, until: endOf(body.minutes, from) }),
  );
  action('unmute', target, client.unmute);
  // Null ends it.
  action('observe', { minutes: minutes.nullable() }, (stack, body) =>
    client.observeOnly(stack, body.minutes === null ? null : endOf(body.minutes, Date.now())),
  );
}

function reviewRoutes({ get, read, action }: Api): void {
  const reads = new ReviewReads();
  const time = z.coerce.number().min(-8.64e15).max(8.64e15);
  const sensor = { device: name, variable: name, from: time.optional(), to: time.optional() };
  const slices = z.coerce.number().int().min(1).max(MOST_SLICES);
  get('history', { ...sensor, slices }, (stack, query) => reads.history(stack, query));
  read('estimates', sensor, (stack, query) => reads.estimates(stack, query));
  read('queue', z.object(sensor).partial().shape, (stack, query) => reads.queue(stack, query));
  read('edits', sensor, readEdits);

  const stretch = { ...sensor, from: time, to: time, note };
  const flagging = { ...stretch, as: z.enum(QUALITIES), exceptBad: z.boolean().optional() };
  const correction = { ...stretch, scale: z.number(), offset: z.number(), drift: z.number() };
  action('flag', flagging, (stack, body) =>
    client.flag(stack, { ...body, type: stack.config.type }),
  );
  action('correct', correction, (stack, body) =>
    client.correct(stack, { ...body, type: stack.config.type }),
  );
  action('undo', { id: idOf('an edit') }, (stack, { id }) => client.undoEdit(stack, id));
}
