import type { Services } from '../../aws/services.js';
import { groupBy } from '../../collections.js';
import { shortHash } from '../../hash.js';
import { startMessage } from '../../store/start-message.js';
import type { Subscription } from '../../config/summaries.js';
import type { Invocation } from '../batch.js';

const hashOf = (subscription: Subscription): string => shortHash(JSON.stringify(subscription));

/**
 * Starts from current values those of the configuration's subscriptions that ask for it, and are new
 * or changed. A deployment runs none of Weir's code, so a schedule calls the function that this gives.
 */
export function declaredStarter({ config, registry, queues }: Services): () => Promise<void> {
  const asking = config.weir.summaries.subscriptions.filter(({ fromCurrent }) => fromCurrent);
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
        await queues.sendAll(fresh.map((one) => startMessage(config.weir.name, one, Date.now())));
        const started = own.map(hashOf);
        await registry.updateSubscriber(subscriber, (record) => ({ ...record, started }));
      }
      unchecked.delete(subscriber);
    }
  };
}

/**
 * Forgets the starts of subscriptions that have left the configuration, so that one which is added
 * back starts again. The exchange calls the function that this gives, because the starter's schedule
 * goes with the last such subscription. It works until it has succeeded once.
 */
export function removedForgetter({
  config,
  registry,
}: Services): (invocation: Invocation) => Promise<void> {
  const declared = new Set(config.weir.summaries.subscriptions.map(hashOf));
  const isDeclared = (hash: string): boolean => declared.has(hash);
  let isDone = false;

  return async (invocation) => {
    if (isDone) return;
    try {
      for (const shard of (await registry.revisions()).keys()) {
        for (const { name, started = [] } of (await registry.readShard(shard)).subscribers) {
          if (started.every(isDeclared)) continue;
          await registry.updateSubscriber(name, (record) => ({
            ...record,
            started: record.started?.filter(isDeclared),
          }));
        }
      }
      isDone = true;
    } catch (error) {
      invocation.warn('Forgetting removed subscriptions failed', error);
    }
  };
}
