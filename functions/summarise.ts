import { currentValues, deployedStack, summariseStage } from '../lib/layer/summarise.js';
import { queueHandler, type QueueHandler } from './support/queue-handler.js';

const stack = deployedStack();
const stage = summariseStage({ ...stack, current: currentValues(stack) });

export const handler: QueueHandler = queueHandler(stack.config.name, stage);
