import { isLive } from '../config/subscription.js';
import type { Subscription } from '../config/summaries.js';
import { WeirError } from '../errors.js';
import { SUMMARY_LIMITS } from '../limits.js';
import type { Change, Subscriber } from './messages.js';

/** Where a subscription was made, which decides who may change it. */
export type Origin = 'config' | Change['origin'];

/** A change that is not allowed. Its message is for whoever asked. */
export class SubscriptionError extends WeirError {
  override name = 'SubscriptionError';
}

export function newSubscriber(name: string): Subscriber {
  return { name, held: [], removed: [], followedUntil: 0 };
}

/**
 * Adds a subscription, or replaces the one with its id.
 *
 * @param declared The configuration's subscriptions.
 * @throws SubscriptionError
 */
export function withSubscription(
  subscriber: Subscriber,
  subscription: Subscription,
  change: Change,
  declared: readonly Subscription[],
): Subscriber {
  const { id } = subscription;
  if (!isLive(subscription, change.at)) throw new SubscriptionError('expiresAt: is in the past');
  if (!mayChange(subscriber, id, change, declared)) return subscriber;

  const others = subscriber.held.filter(
    (held) => held.subscription.id !== id && isLive(held.subscription, change.at),
  );
  if (others.length >= SUMMARY_LIMITS.subscriptionsPerSubscriber) {
    throw new SubscriptionError(
      `${subscriber.name} has ${others.length} subscriptions, which is the limit. Remove one first.`,
    );
  }
  return {
    ...subscriber,
    held: [...others, { ...change, subscription }],
    removed: subscriber.removed.filter((removal) => removal.id !== id),
  };
}

/** @throws SubscriptionError */
export function withoutSubscription(
  subscriber: Subscriber,
  id: string,
  change: Change,
  declared: readonly Subscription[],
): Subscriber {
  if (!mayChange(subscriber, id, change, declared)) return subscriber;
  const removed = [...subscriber.removed.filter((other) => other.id !== id), { id, at: change.at }];
  return {
    ...subscriber,
    held: subscriber.held.filter(({ subscription }) => subscription.id !== id),
    removed: removed.slice(-SUMMARY_LIMITS.subscriptionsPerSubscriber),
  };
}

/** The time after which nothing in the record matters. */
export function lastUse({ held, removed, followedUntil, started }: Subscriber): number {
  if (started?.length) return Infinity;
  return Math.max(
    followedUntil,
    ...held.map(({ subscription }) => subscription.expiresAt ?? Infinity),
    ...removed.map(({ at }) => at),
  );
}

/** False for a request that a later one has overtaken, as a queue does not keep their order. */
function mayChange(
  { name, held, removed }: Subscriber,
  id: string,
  { origin, at }: Change,
  declared: readonly Subscription[],
): boolean {
  if (declared.some((other) => other.subscriber === name && other.id === id)) {
    throw new SubscriptionError(`${name}/${id} is declared in the configuration. Change it there.`);
  }
  if (origin === 'operator') return true;

  const present = held.find(({ subscription }) => subscription.id === id);
  if (present?.origin === 'operator' && isLive(present.subscription, at)) {
    throw new SubscriptionError(`${name}/${id} was made by the operator. Choose another id.`);
  }
  return at >= ((present ?? removed.find((removal) => removal.id === id))?.at ?? -Infinity);
}
