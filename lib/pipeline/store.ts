import pMap from 'p-map';
import { checkVersion } from '../aws/format.js';
import type { StoreMessage } from '../aws/messages.js';
import { putBlocks } from '../aws/readings.js';
import type { Stack } from '../aws/stack.js';
import { queues } from '../names.js';
import { Work, type QueuedMessage, type Stage } from './batch.js';
import type { Outlet } from './outlet.js';
import { wantedFacts } from './summaries/device-facts.js';
import { DirectoryCache } from './summaries/directory.js';

const MESSAGES_AT_ONCE = 8;

/** Writes accepted readings to their partition, then passes them on. Every step can be repeated. */
export function storeStage(stack: Stack, outlet?: Outlet): Stage {
  const subscriptions = new DirectoryCache(stack);
  const queue = queues.shared(stack.config.name, 'facts');

  return async (messages, invocation) => {
    const work = new Work(messages, invocation);
    const stored = new Map<QueuedMessage, StoreMessage>();

    const store = async (message: QueuedMessage): Promise<void> => {
      const content = JSON.parse(message.body) as StoreMessage;
      checkVersion(content.v, 'A queued message');
      await putBlocks(stack, content.blocks);
      await outlet?.(content.partition, content.blocks);
      stored.set(message, content);
    };
    await pMap(messages, (message) => work.attempt([message], () => store(message)), {
      concurrency: MESSAGES_AT_ONCE,
    });

    await work.finish(stored.keys(), async () => {
      const { matcher } = await subscriptions.current();
      const facts = [...stored].flatMap(([message, content]) => {
        const body = wantedFacts(content, matcher);
        return body ? [{ queue, body, message }] : [];
      });
      for (const [{ message }, cause] of await stack.queues.send(facts))
        work.fail([message], cause);
    });
    return work.intact;
  };
}
