/** Incidents as a stack keeps them, and on their way to the operator. */
import * as z from 'zod';
import { INCIDENT_KINDS, SEVERITIES } from '../config/kinds.js';
import * as is from './fields.js';
import { eventOf, type Incident } from './incident.js';

/** Why an operator closed an incident. */
const resolution = z.enum(['real', 'recalibrated', 'retired']);
export type Resolution = z.infer<typeof resolution>;

/** An incident as it was when it opened, was acknowledged or closed. */
export type IncidentChange = Incident & { readonly resolution?: Resolution };

export type IncidentRecord = IncidentChange & {
  /** Its device's type and group. */
  readonly type: string;
  readonly group: string | null;
  /** What a person has said of its values, unless that has been undone. */
  readonly settled?: 'real' | 'fault';
};

export const incidentSchema: z.ZodType<IncidentRecord> = z.object({
  id: is.text,
  type: is.text,
  group: is.textOrNull,
  device: is.text,
  variable: is.textOrNull,
  kind: z.enum(INCIDENT_KINDS),
  startedAt: is.number,
  openedAt: is.number,
  closedAt: is.numberOrNull,
  readings: is.number,
  detail: is.text,
  expected: is.band,
  rule: is.text.optional(),
  severity: z.enum(SEVERITIES).optional(),
  acknowledged: z.object({ author: is.text, at: is.number, note: is.text }).optional(),
  resolution: resolution.optional(),
});

/** Names one event in the whole stack. */
export function noticeKey(incident: Incident): string {
  return `${incident.id}-${eventOf(incident)}`;
}

/** An event that nobody has been told of yet. Until `sendAt` it waits for others of its kind, to make one notification. */
export const noticeSchema = z.object({ incident: incidentSchema, sendAt: is.number });
export type Notice = is.Of<typeof noticeSchema>;

/** While it lasts, incidents are recorded and nobody is notified. */
export const muteSchema = z.object({
  type: is.text,
  scope: z.enum(['device', 'group']),
  name: is.text,
  from: is.number,
  until: is.number,
  note: is.text.optional(),
});
export type Mute = is.Of<typeof muteSchema>;

export function isMuted(
  mutes: readonly Mute[],
  subject: Pick<IncidentRecord, 'type' | 'device' | 'group'>,
  now: number,
): boolean {
  return mutes.some(
    ({ type, scope, name, from, until }) =>
      type === subject.type && name === subject[scope] && from <= now && now < until,
  );
}
