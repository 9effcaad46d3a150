import { Construct } from 'constructs';
import { sharedRule } from '../lib/aws/rules.js';
import { queues } from '../lib/names.js';
import { WorkQueue } from './queue.js';
import { addRule } from './rule.js';
import type { Shared } from './shared.js';

/** The path from facts and subscriptions to notifications. */
export class Summaries extends Construct {
  /** Facts from publishers, and accepted readings from the store. */
  readonly facts: WorkQueue;
  readonly subscribe: WorkQueue;
  readonly deliveries: WorkQueue;

  constructor(scope: Construct, id: string, shared: Shared) {
    super(scope, id);
    const { name } = shared.config;
    this.facts = new WorkQueue(this, 'Facts', { shared, queueName: queues.shared(name, 'facts') });
    this.subscribe = new WorkQueue(this, 'SubscribeQueue', {
      shared,
      queueName: queues.shared(name, 'subscribe'),
      batchWindowSeconds: 0,
    });
    this.deliveries = new WorkQueue(this, 'Deliveries', {
      shared,
      queueName: queues.shared(name, 'deliveries'),
      batchWindowSeconds: 0,
    });

    addRule(this, shared, sharedRule(name, 'facts'), this.facts);
    addRule(this, shared, sharedRule(name, 'subscribe'), this.subscribe);
  }
}
