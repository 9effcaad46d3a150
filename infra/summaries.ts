import { Annotations, Duration, Stack, Validations } from 'aws-cdk-lib';
import { Rule, Schedule } from 'aws-cdk-lib/aws-events';
import { LambdaFunction as LambdaTarget } from 'aws-cdk-lib/aws-events-targets';
import type { IRole } from 'aws-cdk-lib/aws-iam';
import type { Function as LambdaFunction } from 'aws-cdk-lib/aws-lambda';
import type { Topic } from 'aws-cdk-lib/aws-sns';
import type { Queue } from 'aws-cdk-lib/aws-sqs';
import { Construct } from 'constructs';
import { destinationResource, TOPIC_ARN_PREFIX_VARIABLE } from '../lib/aws/destinations.js';
import { sharedRule } from '../lib/aws/rules.js';
import { SQS } from '../lib/aws/service-limits.js';
import type { Destination } from '../lib/config/summaries.js';
import { queues, topics } from '../lib/names.js';
import { DESTINATIONS, REPLY_LEVEL } from '../lib/config/subscription.js';
import type { HandlerName } from './bundles.js';
import { EncryptedQueue, EncryptedTopic } from './encryption.js';
import { WeirFunction } from './function.js';
import { CONSUME, grant, grantQueue, grantTable, SEND } from './grants.js';
import { grantPublish } from './publish.js';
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

  constructor(
    scope: Construct,
    id: string,
    private readonly shared: Shared,
  ) {
    super(scope, id);
    const { config, tables } = shared;
    const { name } = config;
    this.facts = new WorkQueue(this, 'Facts', { shared, queueName: queues.shared(name, 'facts') });
    this.overflow = new WorkQueue(this, 'Overflow', {
      shared,
      queueName: queues.shared(name, 'overflow'),
      batchWindowSeconds: 0,
    });
    this.requests = new WorkQueue(this, 'SubscribeQueue', {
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
    addRule(this, shared, sharedRule(name, 'subscribe'), this.requests);

    this.summarise = this.addConsumer('Summarise', 'summarise', this.facts);
    grantTable(this.summarise, tables.summaries, 'GetItem', 'Query', 'PutItem', 'BatchWriteItem');
    grantTable(this.summarise, tables.quarantine, 'PutItem');
    // A subscription that starts from current values needs the shards, and the lake where an edit has changed them.
    grantTable(this.summarise, tables.state, 'GetItem', 'Query');
    grantTable(this.summarise, tables.ledger, 'Query', 'BatchGetItem');
    shared.lake.grantRead(this.summarise.role as IRole);
    grantQueue(this.summarise, this.deliveries, SEND);
    grantQueue(this.summarise, this.overflow, [...CONSUME, ...SEND]);
    // Each message has an invocation to itself, so its hops are the length of its chain of events.
    this.overflow.feed(this.summarise, {
      batchSize: 1,
      maxConcurrency: config.deployment.maxConcurrency ?? OVERFLOW_CONCURRENCY,
    });

    this.subscribe = this.addConsumer('Subscribe', 'subscribe', this.requests);
    grantTable(this.subscribe, tables.summaries, 'GetItem', 'PutItem');
    this.grantPublish(this.subscribe, `*/${REPLY_LEVEL}`);
    grantQueue(this.subscribe, this.overflow, SEND);
    if (config.summaries.subscriptions.some(({ fromCurrent }) => fromCurrent)) {
      // The function that is asked to start a subscription must know of it by then.
      this.subscribe.node.addDependency(this.summarise);
      new Rule(this, 'StartSchedule', {
        schedule: Schedule.rate(Duration.minutes(config.deployment.exchangeMinutes)),
        targets: [new LambdaTarget(this.subscribe)],
      });
    }

    this.deliver = this.addConsumer('Deliver', 'deliver', this.deliveries);
    grantTable(this.deliver, tables.summaries, 'GetItem', 'Query', 'PutItem');
    this.grantPublish(this.deliver, '*');
    for (const [key, destination] of Object.entries(config.summaries.destinations)) {
      const action = destination.type === 'sqs' ? SEND : ['sns:Publish'];
      grant(this.deliver, action, destination.arn ?? this.addDestination(key, destination));
    }

    const overMqtt = config.summaries.subscriptions.some(
      (s) => s.destination === DESTINATIONS.mqtt,
    );
    if (overMqtt && !config.deployment.iotRules) {
      Annotations.of(this).addWarningV2(
        'weir:mqtt-without-iot',
        'deployment.iotRules is off, so summaries for MQTT will end as dead letters. Give those subscriptions another destination.',
      );
    }
  }

  private addConsumer(id: string, handler: HandlerName, queue: WorkQueue): LambdaFunction {
    const consumer = new WeirFunction(this, id, { shared: this.shared, handler });
    grantQueue(consumer, queue, CONSUME);
    queue.feed(consumer);
    return consumer;
  }

  /** @param levels What may follow `summaries/` in a topic. */
  private grantPublish(publisher: LambdaFunction, levels: string): void {
    const { config } = this.shared;
    const pattern = topics.summaries(config.name, levels);
    grantPublish(publisher, config, pattern, "Each subscriber has its own topics under Weir's.");
  }

  /** @returns Its ARN. */
  private addDestination(key: string, { type }: Destination): string {
    const name = destinationResource(this.shared.config.name, key);
    if (type === 'sns') {
      const topic = new EncryptedTopic(this, `Topic-${key}`, { topicName: name });
      const prefix = Stack.of(this).formatArn({ service: 'sns', resource: '' });
      this.deliver.addEnvironment(TOPIC_ARN_PREFIX_VARIABLE, prefix);
      this.destinationTopics.set(key, topic);
      return topic.topicArn;
    }
    const queue = new EncryptedQueue(this, `Queue-${key}`, {
      queueName: name,
      retentionPeriod: Duration.days(SQS.maxRetentionDays),
    });
    Validations.of(queue).acknowledge({
      id: 'AwsSolutions-SQS3',
      reason:
        'Weir only sends to this queue. What to do with a failed message is up to its reader.',
    });
    this.destinationQueues.set(key, queue);
    return queue.queueArn;
  }
}
