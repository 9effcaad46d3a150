import { groupBy } from '../../collections.js';
import { shortHash } from '../../hash.js';
import type { Services } from '../../storage/interfaces.js';
import { startMessage } from '../../storage/start-message.js';
import type { Subscription } from '../../summaries/subscription.js';

const hashOf = (subscription: Subscription): string => shortHash(JSON.stringify(subscription));

/**
 * Starts from current values those of the configuration's subscriptions that ask for it, and are new
 * or changed. A deployment runs none of Weir's code, so a schedule calls the function that this gives.
 */
export function declaredStarter({
  config,
  registry,
  queues,
}: Pick<Services, 'config' | 'registry' | 'queues'>): () => Promise<void> {
  const asking = config.summaries.subscriptions.filter(({ fromCurrent }) => fromCurrent);
  const unchecked = groupBy(asking, ({ subscriber }) => subscriber);

  return async () => {
    for (const [subscriber, own] of unchecked) {
      let fresh = own;
      await registry.updateSubscriber(subscriber, (record) => {
        fresh = own.filter((subscription) => !record.started?.includes(hashOf(subscription)));
        return record;
      });
      if (fresh.length > 0) {
        // Sent before it is recorded: a failure in between repeats a summary, and loses none.
        await queues.sendAll(fresh.map((one) => startMessage(config.name, one, Date.now())));
        const started = own.map(hashOf);
        await registry.updateSubscriber(subscriber, (record) => ({ ...record, started }));
      }
      unchecked.delete(subscriber);
    }
  };
}
