import type { Broker } from '../../aws/broker.js';
import { IOT } from '../../aws/service-limits.js';
import type { Services } from '../../aws/services.js';
import { groupBy } from '../../collections.js';
import { payloadOf, type Envelope } from '../../model/envelope.js';
import { PUBLISHED_VERSIONS } from '../../formats/published.js';
import { topics } from '../../names.js';
import { startMessage } from '../../store/start-message.js';
import { readRequest, type Request } from '../../summaries/request.js';
import {
  SubscriptionError,
  withoutSubscription,
  withSubscription,
  type Subscriber,
} from '../../summaries/subscriber.js';
import { REPLY_LEVEL } from '../../config/subscription.js';
import type { Subscription } from '../../config/summaries.js';
import { Work, type Stage } from '../batch.js';
import { openEnvelope } from '../envelope.js';

type Reply = { readonly requestId?: string } & (
  | { readonly status: 'subscribed' | 'unsubscribed'; readonly subscription: string }
  | { readonly status: 'refused'; readonly error: string }
);

interface Outcome {
  readonly record: Subscriber;
  readonly reply: Reply;
}

/** Applies what subscribers publish. The topic alone says who is asking, so none can act for another. */
export function subscribeStage({ config, registry, queues }: Services, broker: Broker): Stage {
  const { name, summaries, deployment } = config.weir;

  const serve = async (subscriber: string, envelopes: readonly Envelope[]): Promise<void> => {
    const requests = envelopes
      .toSorted((a, b) => a.receivedAt - b.receivedAt)
      .map((envelope) => ({
        at: envelope.receivedAt,
        request: readRequest(subscriber, payloadOf(envelope), envelope.receivedAt),
      }));
    let replies: Reply[] = [];
    await registry.updateSubscriber(subscriber, (record) => {
      replies = [];
      for (const { request, at } of requests) {
        const outcome = apply(record, request, at, summaries.subscriptions);
        record = outcome.record;
        replies.push(outcome.reply);
      }
      return record;
    });
    const starts = requests.flatMap(({ request, at }, i) => {
      if (request.action !== 'subscribe' || replies[i].status === 'refused') return [];
      return request.subscription.fromCurrent ? startMessage(name, request.subscription, at) : [];
    });
    await queues.sendAll(starts);

    const topic = `${topics.summaries(name, subscriber)}/${REPLY_LEVEL}`;
    if (!deployment.iotRules || Buffer.byteLength(topic) > IOT.topicBytes) return;
    for (const reply of replies) {
      if (reply.status !== 'refused' && reply.requestId === undefined) continue;
      await broker.publish(topic, JSON.stringify({ v: PUBLISHED_VERSIONS.reply, ...reply }));
    }
  };

  return async (messages, invocation) => {
    const work = new Work(messages, invocation);
    const opened = work.readEach((message) => openEnvelope(message, 'subscribe'));
    const bySubscriber = groupBy(opened, ([, { topic }]) => topic.split('/').at(-1) ?? '');
    if (bySubscriber.delete('')) invocation.warn('Dropping requests that name no subscriber', null);
    await Promise.all(
      [...bySubscriber].map(([subscriber, entries]) => {
        const own = new Map(entries);
        return work.attempt(own.keys(), () => serve(subscriber, [...own.values()]));
      }),
    );
    return work.intact;
  };
}

function apply(
  record: Subscriber,
  request: Request,
  at: number,
  declared: readonly Subscription[],
): Outcome {
  const { requestId } = request;
  const change = { origin: 'mqtt', at } as const;
  try {
    switch (request.action) {
      case 'subscribe':
        return {
          record: withSubscription(record, request.subscription, change, declared),
          reply: { requestId, status: 'subscribed', subscription: request.subscription.id },
        };
      case 'unsubscribe':
        return {
          record: withoutSubscription(record, request.id, change, declared),
          reply: { requestId, status: 'unsubscribed', subscription: request.id },
        };
      case 'refuse':
        return { record, reply: { requestId, status: 'refused', error: request.error } };
    }
  } catch (error) {
    if (!(error instanceof SubscriptionError)) throw error;
    return { record, reply: { requestId, status: 'refused', error: error.message } };
  }
}
