import { deployedStack, gateStage } from '../lib/layer/gate.js';
import { queueHandler, type QueueHandler } from './support/queue-handler.js';

const stack = deployedStack();

export const handler: QueueHandler = queueHandler(stack.config.name, gateStage(stack));
