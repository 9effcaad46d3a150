import type { Stack } from '../../store/stack.js';
import { groupBy } from '../../collections.js';
import { typeNames } from '../../config/by-type.js';
import { METRICS } from '../../aws/metrics.js';
import { messageOf, WeirError } from '../../errors.js';
import { bulletinOf, type Bulletin, type WebhookMessage } from '../../model/bulletin.js';
import type { IncidentRecord } from '../../model/notice.js';
import { eventOf, EVENTS } from '../../model/incident.js';
import type { Receipt } from '../../model/probe.js';
import { queues } from '../../names.js';
import { parseObject, unstamp } from '../../formats/encodings.js';
import { webhookFormat } from '../../formats/index.js';
import { Work, type QueuedMessage, type Stage } from '../batch.js';
import { post } from './post.js';
import { PAGERDUTY_URL, REQUESTS } from './requests.js';

/** The wait doubles with each failure. A queue's ten receives then span about an hour. */
const RETRY_SECONDS = { first: 10, most: 900 };

/** Sends each webhook its requests in turn, so that one that is slow holds up no other. */
export function webhookStage(
  stack: Stack,
  readSecret: (reference: string) => Promise<string>,
): Stage {
  const { name: weir, webhooks = {} } = stack.config.weir;

  async function deliver({ webhook: name, bulletin, probe }: WebhookMessage): Promise<void> {
    if (!Object.hasOwn(webhooks, name)) throw new WeirError('It is no longer configured.');
    const webhook = webhooks[name];
    const url = webhook.url ? await readSecret(webhook.url) : PAGERDUTY_URL;
    const key = 'key' in webhook ? await readSecret(webhook.key) : '';
    const send = (own: Bulletin): Promise<void> =>
      post(url, REQUESTS[webhook.format](weir, own, key));
    await send(bulletin);

    // A queue keeps no order, and PagerDuty would page for ever for a trigger that came after its resolve.
    const [incident] = bulletin.incidents;
    if (webhook.format !== 'pagerduty' || eventOf(incident) !== 'opened') return;
    const now = probe ? { ...incident, closedAt: Date.now() } : await latest(incident);
    if (now && eventOf(now) !== 'opened') await send(bulletinOf([now]));
  }

  function latest({ type, id }: IncidentRecord): Promise<IncidentRecord | undefined> | undefined {
    const isKnown = typeNames(stack.config.weir).includes(type);
    return isKnown ? stack.ofType(type).health.incidents.get(id) : undefined;
  }

  async function test({ queue }: QueuedMessage, probe: string, own: WebhookMessage): Promise<void> {
    const error = await deliver(own).then(() => undefined, messageOf);
    const body: Receipt = { probe, queue, error };
    await stack.queues.sendAll([{ queue: queues.shared(weir, 'receipts'), body }]);
  }

  return async (messages, invocation) => {
    const work = new Work(messages, invocation);
    const opened = work.readEach(({ body }) => unstamp(webhookFormat, parseObject(body)));
    const inOrder = [...opened].sort(([, a], [, b]) => stageOf(a) - stageOf(b));
    const inTurn = async (same: typeof inOrder): Promise<void> => {
      for (const [message, own] of same) {
        await work.attempt([message], () =>
          own.probe
            ? test(message, own.probe, own)
            : deliver(own).catch((error: unknown) => {
                throw new WeirError(`The webhook ${own.webhook} failed. ${messageOf(error)}`);
              }),
        );
      }
    };
    await Promise.all([...groupBy(inOrder, ([, own]) => own.webhook).values()].map(inTurn));

    const done = work.intact;
    for (const message of messages.filter((own) => !done.includes(own))) {
      const seconds = RETRY_SECONDS.first * 2 ** (message.receives - 1);
      invocation.postpone(message, Math.min(seconds, RETRY_SECONDS.most));
      invocation.count(METRICS.retried, 1);
    }
    return done;
  };
}

function stageOf({ bulletin: { incidents } }: WebhookMessage): number {
  return EVENTS.indexOf(eventOf(incidents[0]));
}
