import type { NotificationSender } from '../../aws/delivery.js';
import type { Services } from '../../aws/services.js';
import type { SummaryMessage } from '../../summaries/messages.js';
import { parseObject, unstamp } from '../../formats/encodings.js';
import { deliveryFormat } from '../../formats/index.js';
import { addressOf, DirectoryCache } from '../../store/subscriptions.js';
import { Vocabulary } from '../../summaries/vocabulary.js';
import { Work, type QueuedMessage, type Stage } from '../batch.js';
import { WindowKeeper } from './window-keeper.js';

/**
 * Delivers notifications, and closes the windows whose time is up. A batch's messages all start at
 * once and fail one by one, so a slow or broken destination holds up no other.
 */
export function deliverStage(services: Services, send: NotificationSender): Stage {
  const vocabulary = new Vocabulary(services.config.weir.summaries);
  const cache = new DirectoryCache(services);

  return async (messages, invocation) => {
    const { subscriptions, followedUntil } = await cache.current();

    const deliver = async (summaries: readonly SummaryMessage[]): Promise<void> => {
      for (const summary of summaries) {
        const { notification } = summary;
        const isFollowed = Date.now() < (followedUntil.get(notification.subscriber) ?? 0);
        if (isFollowed) await services.feeds.append(notification);
        await send(summary);
      }
    };

    const handle = ({ body }: QueuedMessage): Promise<void> => {
      const message = unstamp(deliveryFormat, parseObject(body));
      if (message.kind === 'summary') return deliver([message]);

      const current = subscriptions.get(addressOf(message.subscription))?.subscription;
      const context = { services, vocabulary, invocation };
      const keeper = new WindowKeeper(context, current ?? message.subscription, message.entity);
      return keeper.expire(message, current !== undefined, deliver);
    };

    const work = new Work(messages, invocation);
    await Promise.all(messages.map((message) => work.attempt([message], () => handle(message))));
    return work.intact;
  };
}
