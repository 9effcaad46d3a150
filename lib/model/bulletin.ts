import * as z from 'zod';
import { groupBy } from '../collections.js';
import type { Webhook } from '../config/webhooks.js';
import { shortHash } from '../hash.js';
import * as is from './fields.js';
import { severityOf, eventOf } from './incident.js';
import { incidentSchema, noticeKey, type IncidentRecord } from './notice.js';

/** This many incidents fit an MQTT message and an email. A bulletin counts the rest. */
const LISTED = 50;

/** Notices that have become one notification. From then on its id and its contents are fixed. */
export const bulletinSchema = z.object({
  id: is.text,
  /** The `noticeKey` of each. */
  notices: is.list(is.text),
  /** How many devices they are about. */
  devices: is.number,
  types: is.list(is.text),
  groups: is.list(is.text),
  /** The first of them, as many as fit a message. All have the same kind, rule and event. */
  incidents: is.list(incidentSchema),
});
export type Bulletin = is.Of<typeof bulletinSchema>;

/** One request that a webhook is owed. */
export const webhookMessageSchema = z.object({
  kind: z.literal('webhook'),
  /** Its name in the configuration. */
  webhook: is.text,
  bulletin: bulletinSchema,
  /** For a test: the id under which its outcome is to be reported. It is tried only once. */
  probe: is.text.optional(),
});
export type WebhookMessage = is.Of<typeof webhookMessageSchema>;

export function bulletinOf(incidents: readonly IncidentRecord[]): Bulletin {
  const keys = incidents.map((incident) => noticeKey(incident)).sort();
  return {
    id: keys.length === 1 ? keys[0] : `${shortHash(keys.join())}-${eventOf(incidents[0])}`,
    notices: keys,
    devices: groupBy(incidents, ({ type, device }) => `${type}/${device}`).size,
    types: [...new Set(incidents.map(({ type }) => type))],
    groups: [...new Set(incidents.flatMap(({ group }) => group ?? []))],
    incidents: incidents.toSorted((a, b) => a.startedAt - b.startedAt).slice(0, LISTED),
  };
}

/** What each webhook gets of one bulletin's incidents. PagerDuty keeps an alert for each, and so gets them singly. */
export function webhookMessages(
  webhooks: Readonly<Record<string, Webhook>> = {},
  incidents: readonly IncidentRecord[],
): WebhookMessage[] {
  return Object.entries(webhooks).flatMap(([name, webhook]) => {
    const wanted = incidents.filter((incident) => isWanted(webhook, incident));
    const parts = webhook.format === 'pagerduty' ? wanted.map((incident) => [incident]) : [wanted];
    return parts
      .filter(({ length }) => length > 0)
      .map((part) => ({ kind: 'webhook' as const, webhook: name, bulletin: bulletinOf(part) }));
  });
}

function isWanted(
  { severities, kinds, types, groups }: Webhook,
  incident: IncidentRecord,
): boolean {
  return (
    (severities?.includes(severityOf(incident)) ?? true) &&
    (kinds?.includes(incident.kind) ?? true) &&
    (types?.includes(incident.type) ?? true) &&
    (groups?.includes(incident.group ?? '') ?? true)
  );
}
