import { deployedStack, summariseStage } from '../lib/layer/summarise.js';
import { queueHandler, type QueueHandler } from './support/queue-handler.js';

const stack = deployedStack();

export const handler: QueueHandler = queueHandler(stack.config.name, summariseStage(stack));
