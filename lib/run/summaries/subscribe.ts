import type { Broker } from '../../aws/broker.js';
import { IOT } from '../../aws/service-limits.js';
import type { Services } from '../../aws/services.js';
import { groupBy } from '../../collections.js';
import { REPLY_LEVEL } from '../../config/subscription.js';
import type { Subscription } from '../../config/summaries.js';
import { PUBLISHED_VERSIONS } from '../../formats/published.js';
import { payloadOf, type Envelope } from '../../model/envelope.js';
import { topics } from '../../names.js';
import { startMessage } from '../../store/start-message.js';
import type { Subscriber } from '../../summaries/messages.js';
import { readRequest, type Request } from '../../summaries/request.js';
import {
  SubscriptionError,
  withoutSubscription,
  withSubscription,
} from '../../summaries/subscriber.js';
import { Work, type Stage } from '../batch.js';
import { openEnvelope } from '../envelope.js';

type Reply = { readonly requestId?: string } & (
  | { readonly status: 'subscribed' | 'unsubscribed'; readonly subscription: string }
  | { readonly status: 'refused'; readonly error: string }
);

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
    const replies: Reply[] = [];
    await registry.updateSubscriber(subscriber, (record) => {
      for (const [i, { request, at }] of requests.entries())
        [record, replies[i]] = apply(record, request, at, summaries.subscriptions);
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
): [Subscriber, Reply] {
  const { requestId } = request;
  const change = { origin: 'mqtt', at } as const;
  try {
    if (request.action === 'refuse') throw new SubscriptionError(request.error);
    if (request.action === 'unsubscribe') {
      const reply = { requestId, status: 'unsubscribed', subscription: request.id } as const;
      return [withoutSubscription(record, request.id, change, declared), reply];
    }
    const { subscription } = request;
    const reply = { requestId, status: 'subscribed', subscription: subscription.id } as const;
    return [withSubscription(record, subscription, change, declared), reply];
  } catch (error) {
    if (!(error instanceof SubscriptionError)) throw error;
    return [record, { requestId, status: 'refused', error: error.message }];
  }
}
