import { WeirError } from '../errors.js';
import { PUBLISHED_VERSIONS } from '../formats/published.js';
import { topics } from '../names.js';
import type { NotificationSender } from '../storage/interfaces.js';
import { DESTINATIONS } from '../summaries/subscription.js';
import { Broker } from './broker.js';
import { destinationResource } from './destinations.js';
import { Notifier } from './notifier.js';
import type { Stack } from './stack.js';

/**
 * Sends notifications over MQTT, SQS or SNS, as each one's destination says.
 *
 * @param topicArnPrefix The ARN of an SNS topic beside the stack, less its name.
 */
export function notificationSender(stack: Stack, topicArnPrefix: string): NotificationSender {
  const { name, summaries } = stack.config;
  const destinations = new Map(Object.entries(summaries.destinations));
  const broker = new Broker(stack);
  const notifier = new Notifier(stack.aws);

  // Made from the stack's own URLs, so that it is right on an emulator too.
  const queueUrl = (arn: string): string =>
    new URL(`../${arn.split(':').slice(4).join('/')}`, stack.queues.url('')).href;

  return async ({ destination, notification }) => {
    const { subscriber, subscription } = notification;
    const body = { v: PUBLISHED_VERSIONS.notification, ...notification };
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
