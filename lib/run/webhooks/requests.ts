/** What each kind of webhook is sent. */
import { createHmac } from 'node:crypto';
import type { Webhook } from '../../config/webhooks.js';
import { WeirError } from '../../errors.js';
import type { Bulletin } from '../../model/bulletin.js';
import { kindInWords, severityOf, eventOf } from '../../model/incident.js';
import { notificationOf, published, wordsOf } from '../../formats/incident-message.js';
import { iso, SECOND } from '../../time.js';

export const PAGERDUTY_URL = 'https://events.pagerduty.com/v2/enqueue';
const PAGERDUTY_ACTIONS = { opened: 'trigger', acknowledged: 'acknowledge', closed: 'resolve' };
const PAGERDUTY_SUMMARY_LENGTH = 1024;

/** A message in a channel lists this many incidents, and counts the rest. */
const SLACK_LISTED = 10;
const SLACK_ESCAPES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;' };

export interface Request {
  readonly body: string;
  readonly headers?: Readonly<Record<string, string>>;
}

/** @param weir The stack's name. */
type RequestMaker = (weir: string, bulletin: Bulletin, key: string) => Request;

export const REQUESTS: Record<Webhook['format'], RequestMaker> = {
  /** With the escapes and without `mrkdwn`, no device's name can become a mention or a format. */
  slack(weir, bulletin) {
    const words = wordsOf(weir, bulletin, SLACK_LISTED);
    const text = words.replace(/[&<>]/g, (character) => SLACK_ESCAPES[character]);
    return { body: JSON.stringify({ text, mrkdwn: false, unfurl_links: false }) };
  },

  pagerduty(weir, { incidents: [incident] }, key) {
    const { id, device, variable, group, kind, rule, detail, startedAt } = incident;
    const event = eventOf(incident);
    const summary = `${device}, ${kindInWords(incident)}: ${detail}`;
    const payload = {
      summary: summary.slice(0, PAGERDUTY_SUMMARY_LENGTH),
      ...{ source: device, severity: severityOf(incident), timestamp: iso(startedAt) },
      ...{ component: variable ?? undefined, group: group ?? undefined, class: rule ?? kind },
      custom_details: published(incident),
    };
    return {
      body: JSON.stringify({
        routing_key: key,
        dedup_key: `weir/${weir}/${id}`,
        event_action: PAGERDUTY_ACTIONS[event],
        ...(event === 'opened' && { payload, client: `Weir ${weir}` }),
      }),
    };
  },

  /** As https://www.standardwebhooks.com specifies. */
  json(weir, bulletin, key) {
    const secret = /^(?:whsec_)?([A-Za-z0-9+/]{32,}={0,2})$/.exec(key)?.[1];
    if (!secret) throw new WeirError('Its key must be whsec_ and 24 or more bytes in base64.');
    const data = notificationOf(weir, bulletin);
    const [{ openedAt, acknowledged, closedAt }] = bulletin.incidents;
    const timestamp = iso(closedAt ?? acknowledged?.at ?? openedAt);
    const body = JSON.stringify({ type: `incident.${data.event}`, timestamp, data });
    const [id, sentAt] = [`${weir}-${bulletin.id}`, String(Math.floor(Date.now() / SECOND))];
    const signature = createHmac('sha256', Buffer.from(secret, 'base64'))
      .update(`${id}.${sentAt}.${body}`)
      .digest('base64');
    return {
      body,
      headers: {
        'webhook-id': id,
        'webhook-timestamp': sentAt,
        'webhook-signature': `v1,${signature}`,
      },
    };
  },
};
