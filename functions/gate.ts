import { localSettleSeconds } from '../lib/aws/environment.js';
import { gateStage } from '../lib/run/gate/stage.js';
import { deployedStack } from '../lib/store/deployed.js';
import { openLake } from '../lib/store/lake/open.js';
import { withProbes } from './support/probes.js';
import { queueHandler, type QueueHandler } from './support/queue-handler.js';

const stack = deployedStack();
const stage = gateStage(
  stack,
  (type) => ({ ...stack.ofType(type), openLake: () => openLake(stack.ofType(type)) }),
  localSettleSeconds(),
);

export const handler: QueueHandler = queueHandler(stack, withProbes(stack, 'gate', stage));
