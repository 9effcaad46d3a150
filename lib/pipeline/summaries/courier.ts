import { Broker } from '../../aws/broker.js';
import { destinationResource } from '../../aws/destinations.js';
import { FORMAT_VERSION } from '../../aws/messages.js';
import { Notifier } from '../../aws/notifier.js';
import type { Stack } from '../../aws/stack.js';
import type { SummaryMessage } from '../../aws/summary-messages.js';
import { WeirError } from '../../errors.js';
import { topics } from '../../names.js';
import { DESTINATIONS } from '../../summaries/subscription.js';

/** Hands one notification to its destination, and rejects if that did not take it. */
export type Courier = (message: SummaryMessage) => Promise<void>;

/** @param topicArnPrefix The ARN of an SNS topic beside the stack, less its name. */
export function courier(stack: Stack, topicArnPrefix: string): Courier {
  const { name, summaries } = stack.config;
  const destinations = new Map(Object.entries(summaries.destinations));
  const broker = new Broker(stack);
  const notifier = new Notifier(stack.aws);

  // Made from the stack's own URLs, so that it is right on an emulator too.
  const queueUrl = (arn: string): string =>
    new URL(`../${arn.split(':').slice(4).join('/')}`, stack.queues.url('')).href;

  return async ({ destination, notification }) => {
    const { subscriber, subscription } = notification;
    const body = { v: FORMAT_VERSION, ...notification };
    if (destination === DESTINATIONS.none) return;
    if (destination === DESTINATIONS.mqtt) {
      const topic = `${topics.summaries(name, subscriber)}/${subscription}`;
      return broker.publish(topic, JSON.stringify(body));
    }

    const target = destinations.get(destination);
    if (!target) throw new WeirError(`summaries.destinations no longer has ${destination}.`);
    const own = destinationResource(name, destination);
    return target.type === 'sqs'
      ? stack.queues.sendAll([{ queue: target.arn ? queueUrl(target.arn) : own, body }])
      : notifier.publish(target.arn ?? topicArnPrefix + own, body, { subscriber, subscription });
  };
}
