import type { Context, ScheduledEvent, SQSEvent } from 'aws-lambda';
import { Broker } from '../lib/aws/broker.js';
import { declaredStarter } from '../lib/run/summaries/start-declared.js';
import { subscribeStage } from '../lib/run/summaries/subscribe.js';
import { deployedStack } from '../lib/store/deployed.js';
import { withProbes } from './support/probes.js';
import { queueHandler } from './support/queue-handler.js';

const stack = deployedStack();
const stage = subscribeStage(stack, new Broker(stack));
const onRequests = queueHandler(stack, withProbes(stack, 'subscribe', stage));
const onSchedule = declaredStarter(stack);

export function handler(event: SQSEvent | ScheduledEvent, context: Context): Promise<unknown> {
  return 'Records' in event ? onRequests(event, context) : onSchedule();
}
