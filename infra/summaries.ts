import { Annotations, Duration, Stack } from 'aws-cdk-lib';
import type { Function as LambdaFunction } from 'aws-cdk-lib/aws-lambda';
import type { Topic } from 'aws-cdk-lib/aws-sns';
import type { Queue } from 'aws-cdk-lib/aws-sqs';
import { Construct } from 'constructs';
import { destinationResource, TOPIC_ARN_PREFIX_VARIABLE } from '../lib/aws/destinations.js';
import { sharedRule } from '../lib/aws/rules.js';
import { SQS } from '../lib/aws/service-limits.js';
import { DESTINATIONS } from '../lib/config/subscription.js';
import type { Destination } from '../lib/config/summaries.js';
import { queues, type SharedQueue } from '../lib/names.js';
import { EncryptedQueue, EncryptedTopic } from './encryption.js';
import { addFunction, addSchedule } from './function.js';
import { grant } from './permissions.js';
import { WorkQueue } from './queue.js';
import { addRule } from './rule.js';
import type { Shared } from './shared.js';

/** Invocations at once. Without a cap, one subscriber could take all of the account's. */
const OVERFLOW_CONCURRENCY = 50;

/** The path from facts and subscriptions to notifications. */
export class Summaries extends Construct {
  /** Facts from publishers, and accepted readings from the store. */
  readonly facts: WorkQueue;
  /** The work on facts that did not fit in a subscriber's turn, and starts from current values. */
  readonly overflow: WorkQueue;
  /** What subscribers ask for over MQTT. */
  readonly requests: WorkQueue;
  /** Notifications, and the timers of open windows. */
  readonly deliveries: WorkQueue;
  readonly summarise: LambdaFunction;
  readonly subscribe: LambdaFunction;
  /** Grant it the key of an existing destination that is encrypted with one of your own. */
  readonly deliver: LambdaFunction;
  /** By name, the queues and topics made for destinations that name no `arn`. */
  readonly destinationQueues = new Map<string, Queue>();
  readonly destinationTopics = new Map<string, Topic>();

  constructor(scope: Construct, id: string, shared: Shared) {
    super(scope, id);
    const { name, summaries, deployment } = shared.config;
    const addQueue = (queueId: string, queue: SharedQueue, windowSeconds?: number): WorkQueue =>
      new WorkQueue(this, queueId, shared, queues.shared(name, queue), windowSeconds);
    this.facts = addQueue('Facts', 'facts');
    this.overflow = addQueue('Overflow', 'overflow', 0);
    this.requests = addQueue('SubscribeQueue', 'subscribe', 0);
    this.deliveries = addQueue('Deliveries', 'deliveries', 0);
    addRule(this, shared, sharedRule(name, 'facts'), this.facts);
    addRule(this, shared, sharedRule(name, 'subscribe'), this.requests);

    this.summarise = addFunction(this, shared, 'summarise');
    this.facts.feed(this.summarise);
    // Each message has an invocation to itself, so its hops are the length of its chain of events.
    this.overflow.feed(this.summarise, {
      batchSize: 1,
      maxConcurrency: deployment.maxConcurrency ?? OVERFLOW_CONCURRENCY,
    });

    this.subscribe = addFunction(this, shared, 'subscribe');
    this.requests.feed(this.subscribe);
    if (summaries.subscriptions.some(({ fromCurrent }) => fromCurrent)) {
      // The function that is asked to start a subscription must know of it by then.
      this.subscribe.node.addDependency(this.summarise);
      const minutes = deployment.exchangeMinutes;
      addSchedule(this, 'StartSchedule', { target: this.subscribe, minutes });
    }

    this.deliver = addFunction(this, shared, 'deliver');
    this.deliveries.feed(this.deliver);
    for (const [key, { type, arn }] of Object.entries(summaries.destinations)) {
      const own = arn ?? this.addDestination(key, type, destinationResource(name, key));
      grant(this.deliver, type, [type === 'sqs' ? 'SendMessage' : 'Publish'], own);
    }

    const overMqtt = summaries.subscriptions.some((own) => own.destination === DESTINATIONS.mqtt);
    if (overMqtt && !deployment.iotRules) {
      Annotations.of(this).addWarningV2(
        'weir:mqtt-without-iot',
        'deployment.iotRules is off, so summaries for MQTT will end as dead letters. Give those subscriptions another destination.',
      );
    }
  }

  /** @returns Its ARN. */
  private addDestination(key: string, type: Destination['type'], name: string): string {
    if (type === 'sns') {
      const topic = new EncryptedTopic(this, `Topic-${key}`, { topicName: name });
      const prefix = Stack.of(this).formatArn({ service: 'sns', resource: '' });
      this.deliver.addEnvironment(TOPIC_ARN_PREFIX_VARIABLE, prefix);
      this.destinationTopics.set(key, topic);
      return topic.topicArn;
    }
    const queue = new EncryptedQueue(
      this,
      `Queue-${key}`,
      { queueName: name, retentionPeriod: Duration.days(SQS.maxRetentionDays) },
      'Weir only sends to this queue. What to do with a failed message is up to its reader.',
    );
    this.destinationQueues.set(key, queue);
    return queue.queueArn;
  }
}
