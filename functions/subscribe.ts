import { Broker, deployedStack, subscribeStage } from '../lib/layer/subscribe.js';
import { queueHandler, type QueueHandler } from './support/queue-handler.js';

const stack = deployedStack();
const stage = subscribeStage(stack, new Broker(stack));

export const handler: QueueHandler = queueHandler(stack.config.name, stage);
