import { Broker } from '../lib/aws/broker.js';
import { OUTLET_TOPIC_VARIABLE } from '../lib/aws/environment.js';
import { Notifier } from '../lib/aws/notifier.js';
import { topicOutlet } from '../lib/aws/outlet.js';
import type { Stage } from '../lib/run/batch.js';
import { allOutlets, feedOutlet } from '../lib/run/feed/outlet.js';
import { storeStage } from '../lib/run/store.js';
import { deployedStack } from '../lib/store/deployed.js';
import { withProbes } from './support/probes.js';
import { queueHandler, type QueueHandler } from './support/queue-handler.js';

const stack = deployedStack();
const topic = process.env[OUTLET_TOPIC_VARIABLE];
const outlet = allOutlets(
  topic ? topicOutlet(new Notifier(stack.aws), topic) : undefined,
  stack.config.weir.feed && feedOutlet(stack.config, new Broker(stack)),
);
// Some emulators of Lambda cannot load a module with a top-level `await`.
const ready = stack.objects().then((objects) => storeStage(stack, objects, outlet));
const stage: Stage = async (messages, invocation) => (await ready)(messages, invocation);

export const handler: QueueHandler = queueHandler(stack, withProbes(stack, 'store', stage));
