import { sortStage } from '../lib/run/sort/stage.js';
import { deployedStack } from '../lib/store/deployed.js';
import { withProbes } from './support/probes.js';
import { queueHandler, type QueueHandler } from './support/queue-handler.js';

const stack = deployedStack();
const stage = sortStage(stack);

export const handler: QueueHandler = queueHandler(stack, withProbes(stack, 'sort', stage));
