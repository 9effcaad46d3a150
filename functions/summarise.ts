import { summariseStage } from '../lib/run/summaries/summarise.js';
import { deployedStack } from '../lib/store/deployed.js';
import { withProbes } from './support/probes.js';
import { queueHandler, type QueueHandler } from './support/queue-handler.js';

const stack = deployedStack();
const stage = summariseStage(stack);

export const handler: QueueHandler = queueHandler(stack, withProbes(stack, 'summarise', stage));
