import { topics } from '../../lib/names.js';
import type { Notification } from '../../lib/summaries/index.js';
import { until, type TestStack } from './stack.js';

/** Publishers and subscribers of the plant, over MQTT. Call it after `useStack`. */
export function useSubscribers(local: TestStack) {
  let heard: { topic: string; body }[];
  beforeAll(
    async () => void (heard = await local.subscribe(topics.summaries(local.config.weir.name, '#'))),
  );

  const sendFacts = (facts: unknown, publisher = 'bms') =>
    local.publish(topics.facts(local.config.weir.name, publisher), facts);
  const at = (subscriber: string, wanted: (level: string) => boolean) =>
    heard
      .filter(({ topic }) => topic.split('/')[3] === subscriber && wanted(topic.split('/')[4]))
      .map(({ body }) => body);
  const replies = (subscriber: string) => at(subscriber, (level) => level === '_reply');
  const deliveries = (subscriber: string): Notification[] =>
    at(subscriber, (level) => level !== '_reply');
  const distinct = (subscriber: string) => [
    ...new Map(deliveries(subscriber).map((n) => [n.id, n])).values(),
  ];
  const counted = (subscriber: string) =>
    distinct(subscriber).reduce((sum, n) => sum + n.events, 0);

  /** Resolves with the answer. */
  async function ask(subscriber: string, request: object) {
    const requestId = String(replies(subscriber).length);
    await local.publish(topics.subscribe(local.config.weir.name, subscriber), {
      ...request,
      requestId,
    });
    return until(() => replies(subscriber).find((reply) => reply.requestId === requestId));
  }

  return { sendFacts, ask, replies, deliveries, distinct, counted };
}
