/** The state table's records of incidents, and of what waits to be done about them. */
import * as z from 'zod';
import { INCIDENT_KINDS, SEVERITIES } from '../../config/kinds.js';
import { RESOLUTIONS, type IncidentRecord, type Mute, type Notice } from '../../model/notice.js';
import type { Bulletin, WebhookMessage } from '../../model/bulletin.js';
import { checked, deflatedJson } from '../encodings.js';
import { list, number, numberOrNull, text, textOrNull } from '../fields.js';

export const incidentChange = z.object({
  id: text,
  device: text,
  variable: textOrNull,
  kind: z.enum(INCIDENT_KINDS),
  startedAt: number,
  openedAt: number,
  closedAt: numberOrNull,
  readings: number,
  detail: text,
  expected: z.tuple([number, number]).readonly().nullable(),
  // Version 2 added alarms and acknowledgements.
  rule: text.optional(),
  severity: z.enum(SEVERITIES).optional(),
  acknowledged: z.object({ author: text, at: number, note: text }).optional(),
  resolution: z.enum(RESOLUTIONS).optional(),
});

const incident = incidentChange.extend({ type: text, group: textOrNull });

export const incidentV1 = deflatedJson(checked<IncidentRecord>(incident));

export const noticeV1 = deflatedJson(checked<Notice>(z.object({ incident, sendAt: number })));

const bulletin = z.object({
  id: text,
  notices: list(text),
  devices: number,
  types: list(text),
  groups: list(text),
  incidents: list(incident),
});

export const bulletinV1 = deflatedJson(checked<Bulletin>(bulletin));

export const webhookV1 = checked<WebhookMessage>(
  z.object({ kind: z.literal('webhook'), webhook: text, bulletin, probe: text.optional() }),
);

export const muteV1 = deflatedJson(
  checked<Mute>(
    z.object({
      type: text,
      scope: z.enum(['device', 'group']),
      name: text,
      from: number,
      until: number,
      note: text.optional(),
    }),
  ),
);
