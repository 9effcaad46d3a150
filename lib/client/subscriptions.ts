import type { Stack } from '../store/stack.js';
import { destinationNames, type Subscription } from '../config/summaries.js';
import { addressOf, DirectoryCache } from '../store/subscriptions.js';
import { startMessage } from '../store/start-message.js';
import { parseSubscription, type SubscriptionRequest } from '../summaries/request.js';
import {
  SubscriptionError,
  withoutSubscription,
  withSubscription,
  type Origin,
} from '../summaries/subscriber.js';
import { DESTINATIONS, isLive } from '../config/subscription.js';
import { compareText } from '../text.js';

/**
 * Adds a subscription, or replaces the subscriber's one with the same id. It covers every fact
 * published after this resolves. With `fromCurrent` it is first sent its devices' last good values.
 *
 * @throws SubscriptionError if it has mistakes or would pass a limit.
 */
export async function subscribe(stack: Stack, request: SubscriptionRequest): Promise<Subscription> {
  const { summaries, deployment } = stack.config.weir;
  const change = { origin: 'operator', at: Date.now() } as const;
  const subscription = parseSubscription(request, change.at);
  const destinations = destinationNames(summaries).filter(
    (name) => deployment.iotRules || name !== DESTINATIONS.mqtt,
  );
  if (!destinations.includes(subscription.destination)) {
    throw new SubscriptionError(`destination: must be one of ${destinations.join(', ')}`);
  }
  await stack.registry.updateSubscriber(subscription.subscriber, (record) =>
    withSubscription(record, subscription, change, summaries.subscriptions),
  );
  if (subscription.fromCurrent) {
    await stack.queues.sendAll([startMessage(stack.config.weir.name, subscription, change.at)]);
  }
  return subscription;
}

/**
 * Removes a subscription, and with it the facts in its open windows.
 *
 * @returns false if there was none.
 * @throws SubscriptionError for one that the configuration declares.
 */
export async function unsubscribe(stack: Stack, subscriber: string, id: string): Promise<boolean> {
  const change = { origin: 'operator', at: Date.now() } as const;
  const { subscriptions } = stack.config.weir.summaries;
  let found = false;
  await stack.registry.updateSubscriber(subscriber, (record) => {
    const after = withoutSubscription(record, id, change, subscriptions);
    found = after.held.length < record.held.length;
    return found ? after : record;
  });
  return found;
}

/** The subscriptions that have not expired, by subscriber and id. */
export async function listSubscriptions(
  stack: Stack,
): Promise<(Subscription & { readonly origin: Origin })[]> {
  const { subscriptions } = await new DirectoryCache(stack).current();
  return [...subscriptions.values()]
    .map(({ subscription, origin }) => ({ ...subscription, origin }))
    .filter((subscription) => isLive(subscription, Date.now()))
    .sort((a, b) => compareText(addressOf(a), addressOf(b)));
}
