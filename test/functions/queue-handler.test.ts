import { setTimeout as sleep } from 'node:timers/promises';
import { queueHandler } from '../../functions/support/queue-handler.js';

test('a handler does not answer while its stage still works, so that a timeout is left to Lambda', async () => {
  const stack = { config: { weir: { name: 'plant' } }, queues: { postpone: async () => {} } };
  const handler = queueHandler(stack as never, (messages) => sleep(20, [...messages]));
  const Records = [{ messageId: 'm', body: '', eventSourceARN: 'arn:inbox', attributes: {} }];
  const context = { getRemainingTimeInMillis: () => 6 };
  expect(await handler({ Records } as never, context as never)).toEqual({ batchItemFailures: [] });
});
