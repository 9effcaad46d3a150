import { SQSClient } from '@aws-sdk/client-sqs';
import type { SummaryMessage } from '../summaries/messages.js';
import { WeirError } from '../errors.js';
import { PUBLISHED_VERSIONS } from '../formats/published.js';
import { topics } from '../names.js';
import { DESTINATIONS } from '../config/subscription.js';
import { Broker } from './broker.js';
import { clientOptions } from './client-options.js';
import { destinationResource } from './destinations.js';
import { Notifier, type Attributes } from './notifier.js';
import { Queues } from './queues.js';
import type { Services } from './services.js';

/** Hands one notification to its destination, and rejects if that did not take it. */
export type NotificationSender = (message: SummaryMessage) => Promise<void>;

type Send = (body: object, attributes: Attributes) => Promise<void>;

/**
 * Sends notifications over MQTT, SQS or SNS, as each one's destination says.
 *
 * @param topicArnPrefix The ARN of an SNS topic beside the stack, less its name.
 */
export function notificationSender(stack: Services, topicArnPrefix: string): NotificationSender {
  const { name, summaries } = stack.config.weir;
  const broker = new Broker(stack);
  const destinations = new Map(
    Object.entries(summaries.destinations).map(([key, { type, arn }]) => {
      const own = destinationResource(name, key);
      const send =
        type === 'sns' ? toTopic(stack, arn ?? topicArnPrefix + own) : toQueue(stack, arn ?? own);
      return [key, send];
    }),
  );

  return async ({ destination, notification }) => {
    const { subscriber, subscription } = notification;
    const body = { v: PUBLISHED_VERSIONS.notification, ...notification };
    if (destination === DESTINATIONS.none) return;
    if (destination === DESTINATIONS.mqtt) {
      const topic = `${topics.summaries(name, subscriber)}/${subscription}`;
      return broker.publish(topic, JSON.stringify(body));
    }

    const send = destinations.get(destination);
    if (!send) throw new WeirError(`summaries.destinations no longer has ${destination}.`);
    return send(body, { subscriber: [subscriber], subscription: [subscription] });
  };
}

/** A call must be signed for the topic's region, which need not be the stack's. */
function toTopic({ aws }: Services, arn: string): Send {
  const notifier = new Notifier({ ...aws, region: arn.split(':')[3] });
  return (body, attributes) => notifier.publish(arn, body, attributes);
}

/** @param queue The name of one of the stack's own queues, or the ARN of a queue in any region. */
function toQueue({ aws, queues }: Services, queue: string): Send {
  if (!queue.startsWith('arn:')) return (body) => queues.sendAll([{ queue, body }]);

  const [, , , region, account, name] = queue.split(':');
  const client = new SQSClient({ ...clientOptions(aws), region, useQueueUrlAsEndpoint: false });
  // Made from the stack's own URLs, so that it is right on an emulator too.
  const prefix = new URL(`../${account}/`, queues.url(''));
  prefix.hostname = prefix.hostname.replace(/^sqs\.[\w-]+\./, `sqs.${region}.`);
  const regional = new Queues(client, prefix.href);
  return (body) => regional.sendAll([{ queue: name, body }]);
}
