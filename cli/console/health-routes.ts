import * as z from 'zod';
import {
  acceptIncident,
  acknowledgeIncident,
  confirmFault,
  eraseDevice,
  mute,
} from '../../lib/client/index.js';
import { observeOnly, recalibrate, retireDevice, unmute } from '../../lib/client/index.js';
import { INCIDENT_KINDS } from '../../lib/config/kinds.js';
import { DAY, MINUTE } from '../../lib/time.js';
import { deviceInput, idOf, name, type Api, type Route } from './api.js';
import { readDevice, readDevices, readHealth, readIncident } from './health-reads.js';

const LONGEST_OVERRIDE = 366 * DAY;
const NOTE_LENGTH = 200;

const id = idOf('an incident');
const minutes = z
  .number()
  .min(1)
  .refine((length) => length * MINUTE <= LONGEST_OVERRIDE, 'must be at most a year');
const page = { group: name.optional(), cursor: z.string().min(1).max(1024).optional() };
const target = z.strictObject({ device: name.optional(), group: name.optional() });

const incidentsQuery = z.strictObject({
  ...page,
  state: z.enum(['open', 'closed']).default('open'),
  kind: z.enum(INCIDENT_KINDS).optional(),
  device: name.optional(),
});
const devicesQuery = z.strictObject({
  ...page,
  state: z.enum(['failing', 'healthy', 'retired']).optional(),
  search: name.optional(),
});
const note = z.string().max(NOTE_LENGTH).optional();
const acceptBody = z.strictObject({ id, note, resolution: z.enum(['real', 'recalibrated']) });
const recalibrateBody = deviceInput.extend({ note, variable: name.optional() });
const muteBody = target.extend({
  minutes,
  from: z.int().positive().optional(),
  note,
});
/** Null ends it. */
const observeBody = z.strictObject({ minutes: minutes.nullable() });

/** Incidents, devices and the controls. Without a type, all but the reads of devices cover every type. */
export function healthRoutes({ shared, action }: Api): Record<string, Route> {
  return {
    'GET /api/health': shared(incidentsQuery, (stack, query, type) =>
      readHealth(stack, { ...query, type }),
    ),
    'GET /api/incident': shared(z.strictObject({ id }), readIncident),
    'GET /api/devices': shared(devicesQuery, readDevices),
    'GET /api/device': shared(deviceInput, readDevice),
    'POST /api/accept': action(acceptBody, (stack, body) => acceptIncident(stack, body.id, body)),
    'POST /api/acknowledge': action(z.strictObject({ id, note }), (stack, body) =>
      acknowledgeIncident(stack, body.id, body),
    ),
    'POST /api/fault': action(z.strictObject({ id, note }), (stack, body) =>
      confirmFault(stack, body.id, body),
    ),
    'POST /api/recalibrate': action(recalibrateBody, (stack, body, type) =>
      recalibrate(stack, body.device, { ...body, type }),
    ),
    'POST /api/retire': action(deviceInput, (stack, body, type) =>
      retireDevice(stack, body.device, { type }),
    ),
    'POST /api/erase': action(deviceInput.extend({ confirm: z.string() }), (stack, body, type) =>
      eraseDevice(stack, body.device, { type, confirm: body.confirm }),
    ),
    'POST /api/mute': action(muteBody, (stack, { from = Date.now(), ...body }, type) =>
      mute(stack, { ...body, type, from, until: endOf(body.minutes, from) }),
    ),
    'POST /api/unmute': action(target, (stack, body, type) => unmute(stack, { ...body, type })),
    'POST /api/observe': action(observeBody, (stack, body) =>
      observeOnly(stack, body.minutes === null ? null : endOf(body.minutes, Date.now())),
    ),
  };
}

function endOf(lengthInMinutes: number, start: number): number {
  return start + Math.round(lengthInMinutes * MINUTE);
}
