import { appendToFeed } from '../../aws/feed.js';
import { checkVersion } from '../../aws/format.js';
import type { Stack } from '../../aws/stack.js';
import type { DeliveryMessage, SummaryMessage } from '../../aws/summary-messages.js';
import { Vocabulary } from '../../summaries/vocabulary.js';
import { Work, type QueuedMessage, type Stage } from '../batch.js';
import type { Courier } from './courier.js';
import { addressOf, DirectoryCache } from './directory.js';
import { WindowKeeper } from './window-keeper.js';

/**
 * Delivers notifications, and closes the windows whose time is up. A batch's messages all start at
 * once and fail one by one, so a slow or broken destination holds up no other.
 */
export function deliverStage(stack: Stack, send: Courier): Stage {
  const vocabulary = new Vocabulary(stack.config.summaries);
  const cache = new DirectoryCache(stack);

  return async (messages, invocation) => {
    const { subscriptions, followedUntil } = await cache.current();

    const deliver = async (summaries: readonly SummaryMessage[]): Promise<void> => {
      for (const summary of summaries) {
        const { notification } = summary;
        const isFollowed = Date.now() < (followedUntil.get(notification.subscriber) ?? 0);
        if (isFollowed) await appendToFeed(stack, notification);
        await send(summary);
      }
    };

    const handle = ({ body }: QueuedMessage): Promise<void> => {
      const message = JSON.parse(body) as DeliveryMessage;
      checkVersion(message.v, 'A queued message');
      if (message.kind === 'summary') return deliver([message]);

      const current = subscriptions.get(addressOf(message.subscription))?.subscription;
      const context = { stack, vocabulary, invocation };
      const keeper = new WindowKeeper(context, current ?? message.subscription, message.entity);
      return keeper.expire(message, current !== undefined, deliver);
    };

    const work = new Work(messages, invocation);
    await Promise.all(messages.map((message) => work.attempt([message], () => handle(message))));
    return work.intact;
  };
}
