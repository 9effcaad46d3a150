import { notificationSender } from '../lib/aws/delivery.js';
import { TOPIC_ARN_PREFIX_VARIABLE } from '../lib/aws/destinations.js';
import { deliverStage } from '../lib/run/summaries/deliver.js';
import { deployedStack } from '../lib/store/deployed.js';
import { withProbes } from './support/probes.js';
import { queueHandler, type QueueHandler } from './support/queue-handler.js';

const stack = deployedStack();
const send = notificationSender(stack, process.env[TOPIC_ARN_PREFIX_VARIABLE] ?? '');
const stage = deliverStage(stack, send);

export const handler: QueueHandler = queueHandler(stack, withProbes(stack, 'deliver', stage));
