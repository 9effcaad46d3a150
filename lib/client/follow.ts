import { setTimeout as sleep } from 'node:timers/promises';
import type { Stack } from '../store/stack.js';
import { uniqueId } from '../formats/keys.js';
import type { Notification } from '../summaries/notification.js';
import type { SubscriptionRequest } from '../summaries/request.js';
import { DESTINATIONS } from '../config/subscription.js';
import type { Subscription } from '../config/summaries.js';
import { MINUTE, SECOND } from '../time.js';
import { subscribe, unsubscribe } from './subscriptions.js';

/** A follower that is killed stops costing anything after this long. */
const LEASE = 10 * MINUTE;
const RENEW_AFTER = 2 * MINUTE;
const POLL_MS = 500;

/** Concurrent functions write to a feed a little out of order, so each poll looks back this far. */
const LOOK_BACK = 5 * SECOND;

export interface Listener {
  /** Called once for each notification. */
  onNotification(notification: Notification): void;
  /** Called when polls begin to fail. Polling goes on. */
  onError?(error: unknown): void;
}

export interface Following {
  /** Passes on what has been delivered so far, and ends. */
  stop(): Promise<void>;
}

/** Passes on copies of a subscriber's notifications from now on, wherever they are delivered. */
export function follow(stack: Stack, subscriber: string, listener: Listener): Promise<Following> {
  return poll(stack, subscriber, listener, () => lease(stack, subscriber));
}

/**
 * Subscribes for as long as the caller listens, and delivers nowhere else.
 *
 * @throws SubscriptionError if the terms have mistakes.
 */
export async function watch(
  stack: Stack,
  terms: Omit<SubscriptionRequest, 'subscriber' | 'destination' | 'expiresIn' | 'expiresAt'>,
  listener: Listener,
): Promise<Following & { readonly subscription: Subscription }> {
  const subscriber = `watch-${uniqueId()}`;
  const expiresIn = LEASE / SECOND;
  const request = { ...terms, subscriber, destination: DESTINATIONS.none, expiresIn };
  const renewal = { ...request, fromCurrent: undefined };
  let subscription = await subscribe(stack, renewal);
  const following = await poll(stack, subscriber, listener, async () => {
    await lease(stack, subscriber);
    await subscribe(stack, renewal);
  });
  // Current values come at once, so they are asked for only when someone is listening.
  if (terms.fromCurrent !== undefined) {
    subscription = await subscribe(stack, request).catch(async (error: unknown) => {
      await following.stop();
      throw error;
    });
  }
  return {
    subscription,
    async stop() {
      await following.stop();
      await unsubscribe(stack, subscriber, subscription.id);
    },
  };
}

function lease(stack: Stack, subscriber: string): Promise<void> {
  const followedUntil = Date.now() + LEASE;
  return stack.registry.updateSubscriber(subscriber, (record) => ({ ...record, followedUntil }));
}

async function poll(
  stack: Stack,
  subscriber: string,
  listener: Listener,
  renew: () => Promise<void>,
): Promise<Following> {
  // Times come from the feed itself, so the operator's clock can be wrong.
  const start = await stack.feeds.end(subscriber);
  let newest = start;
  const told = new Map<string, number>();
  await renew();
  let renewedAt = Date.now();

  const catchUp = async (): Promise<void> => {
    const since = Math.max(start + 1, newest - LOOK_BACK);
    for await (const { at, notification } of stack.feeds.read(subscriber, since)) {
      const isNew = !told.has(notification.id);
      told.set(notification.id, at);
      newest = Math.max(newest, at);
      if (isNew) listener.onNotification(notification);
    }
    for (const [id, at] of told) if (at < newest - LEASE) told.delete(id);
    if (Date.now() - renewedAt < RENEW_AFTER) return;
    await renew();
    renewedAt = Date.now();
  };

  const stopping = new AbortController();
  let isFailing = false;
  const polling = (async () => {
    for (let isLast = false; !isLast;) {
      isLast = await sleep(POLL_MS, false, { signal: stopping.signal }).catch(() => true);
      try {
        await catchUp();
        isFailing = false;
      } catch (error) {
        if (!isFailing) listener.onError?.(error);
        isFailing = true;
      }
    }
  })();
  return {
    async stop() {
      stopping.abort();
      await polling;
    },
  };
}
