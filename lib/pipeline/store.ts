import pMap from 'p-map';
import { checkVersion } from '../aws/format.js';
import type { StoreMessage } from '../aws/messages.js';
import { putBlocks } from '../aws/readings.js';
import type { Stack } from '../aws/stack.js';
import { Work, type QueuedMessage, type Stage } from './batch.js';
import type { Outlet } from './outlet.js';

const MESSAGES_AT_ONCE = 8;

/** Writes accepted readings to their partition, then passes them on. Every step can be repeated. */
export function storeStage(stack: Stack, outlet?: Outlet): Stage {
  const store = async ({ body }: QueuedMessage): Promise<void> => {
    const { v, partition, blocks } = JSON.parse(body) as StoreMessage;
    checkVersion(v, 'A queued message');
    await putBlocks(stack, blocks);
    await outlet?.(partition, blocks);
  };

  return async (messages, invocation) => {
    const work = new Work(messages, invocation);
    await pMap(messages, (message) => work.attempt([message], () => store(message)), {
      concurrency: MESSAGES_AT_ONCE,
    });
    return work.intact;
  };
}
