import { secretReader } from '../lib/aws/secrets.js';
import { webhookStage } from '../lib/run/webhooks/stage.js';
import { deployedStack } from '../lib/store/deployed.js';
import { queueHandler, type QueueHandler } from './support/queue-handler.js';

const stack = deployedStack();

export const handler: QueueHandler = queueHandler(
  stack,
  webhookStage(stack, secretReader(stack.aws)),
);
