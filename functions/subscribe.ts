import { deployedStack, subscribeStage } from '../lib/layer/subscribe.js';
import { queueHandler, type QueueHandler } from './support/queue-handler.js';

const stack = deployedStack();

export const handler: QueueHandler = queueHandler(stack.config.name, subscribeStage(stack));
