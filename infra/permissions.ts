/** What each role may do. The actions are single ones, since CDK's `grantReadWriteData` and its like allow far more than is called. */
import { Stack, Validations } from 'aws-cdk-lib';
import { Grant, type IGrantable, type IRole } from 'aws-cdk-lib/aws-iam';
import type { WeirConfig } from '../lib/config/config.js';
import { feedTemplate } from '../lib/config/feed-topic.js';
import { REPLY_LEVEL } from '../lib/config/subscription.js';
import { readsSparkplug } from '../lib/ingest/payloads/formats/needed.js';
import { queues, topics, type SharedQueue } from '../lib/names.js';
import { filterOf } from '../lib/topic-filter.js';
import type { HandlerName } from './bundles.js';
import type { Shared } from './shared.js';

type Holder = HandlerName | 'rule';
type TableName = 'state' | 'ledger' | 'quarantine' | 'summaries';

/** Every partition's queue of one kind. The policy then does not grow with the partitions, or depend on their stacks. */
type PartitionQueues = `${'inbox' | 'shards' | 'store'}-*`;

interface Access {
  readonly tables?: Partial<Record<TableName, string[]>>;
  readonly queues?: Partial<Record<SharedQueue | PartitionQueues, string[]>>;
  /** By a pattern of paths in the Weir's folder of the bucket. */
  readonly objects?: Record<string, string[]>;
  /** The pattern of the MQTT topics that it publishes on. */
  readonly publishes?: string;
}

/** Covers `SendMessageBatch` too. */
const SEND = ['SendMessage'];
/** What Lambda needs of a function's role to poll a queue for it. */
const CONSUME = ['ReceiveMessage', 'DeleteMessage', 'GetQueueAttributes'];
const POSTPONE = ['ChangeMessageVisibility'];

/** Whatever reads a queue may answer the probes of `weir doctor`, on the queue `receipts`. */
function accessOf({ name, deviceTypes, feed, webhooks = {} }: WeirConfig): Record<Holder, Access> {
  const hasSparkplug = deviceTypes.some(readsSparkplug);
  return {
    // It cannot reach a store queue, so no device can skip the gate.
    rule: { queues: { 'inbox-*': SEND, facts: SEND, subscribe: SEND, 'dead-letters': SEND } },
    sort: {
      tables: { ledger: ['Query'], state: hasSparkplug ? ['Query', 'PutItem'] : [] },
      queues: {
        'inbox-*': hasSparkplug ? [...CONSUME, ...POSTPONE] : CONSUME,
        'shards-*': SEND,
        receipts: SEND,
      },
    },
    gate: {
      tables: {
        state: ['GetItem', 'Query', 'PutItem', 'BatchWriteItem'],
        ledger: ['GetItem', 'BatchGetItem', 'Query', 'PutItem', 'BatchWriteItem'],
        quarantine: ['BatchGetItem', 'Query', 'PutItem'],
      },
      queues: {
        // It passes the messages of a shard that has split on to its parts.
        'shards-*': [...CONSUME, ...POSTPONE, ...SEND],
        'store-*': SEND,
        'dead-letters': SEND,
        receipts: SEND,
      },
      objects: { '*': ['GetObject'], 'shards/*': ['PutObject'] },
    },
    store: {
      tables: { state: ['Query'], summaries: ['Query'] },
      queues: { 'store-*': CONSUME, facts: SEND, receipts: SEND },
      objects: { 'staged/*': ['PutObject'], 'pending/*': ['PutObject'] },
      publishes: feed && filterOf(feedTemplate(name, feed)).replaceAll('+', '*'),
    },
    exchange: {
      tables: {
        state: ['GetItem', 'BatchGetItem', 'Query', 'PutItem', 'BatchWriteItem'],
        ledger: ['Query'],
        summaries: ['GetItem', 'Query', 'PutItem'],
      },
      queues: {
        'inbox-*': ['GetQueueAttributes'],
        'shards-*': SEND,
        webhooks: Object.keys(webhooks).length > 0 ? SEND : [],
      },
      objects: { 'shards/*': ['GetObject'] },
      publishes: topics.incidents(name, '*'),
    },
    // It keeps a taught model's incidents in the shards' checkpoints, and so may have to send an outbox.
    seal: {
      tables: {
        state: ['GetItem', 'Query', 'PutItem', 'BatchWriteItem'],
        ledger: ['GetItem', 'BatchGetItem', 'Query', 'PutItem', 'BatchWriteItem'],
        quarantine: ['PutItem'],
      },
      queues: { 'store-*': SEND, 'dead-letters': SEND },
      objects: { '*': ['GetObject', 'PutObject', 'DeleteObject'] },
    },
    // A subscription that starts from current values needs the shards, and the lake where an edit has changed them.
    summarise: {
      tables: {
        state: ['GetItem', 'Query'],
        ledger: ['BatchGetItem', 'Query'],
        quarantine: ['PutItem'],
        summaries: ['GetItem', 'Query', 'PutItem', 'BatchWriteItem'],
      },
      queues: { facts: CONSUME, overflow: [...CONSUME, ...SEND], deliveries: SEND, receipts: SEND },
      objects: { '*': ['GetObject'] },
    },
    subscribe: {
      tables: { summaries: ['GetItem', 'PutItem'] },
      queues: { subscribe: CONSUME, overflow: SEND, receipts: SEND },
      publishes: topics.summaries(name, `*/${REPLY_LEVEL}`),
    },
    deliver: {
      tables: { summaries: ['GetItem', 'Query', 'PutItem'] },
      queues: { deliveries: CONSUME, receipts: SEND },
      publishes: topics.summaries(name, '*'),
    },
    webhooks: {
      tables: { state: ['GetItem'] },
      queues: { webhooks: [...CONSUME, ...POSTPONE], receipts: SEND },
    },
    evacuate: {
      queues: {
        'inbox-*': [...CONSUME, ...SEND],
        'shards-*': [...CONSUME, ...SEND],
        'store-*': [...CONSUME, ...SEND],
        'dead-letters': SEND,
      },
    },
  };
}

export function grantAccess(role: IRole, holder: Holder, { config, tables, lake }: Shared): void {
  const access = accessOf(config)[holder];
  const stack = Stack.of(role);
  for (const [table, actions] of Object.entries(access.tables ?? {})) {
    grant(role, 'dynamodb', actions, tables[table as TableName].tableArn);
  }
  for (const [queue, actions] of Object.entries(access.queues ?? {})) {
    const resource = queues.prefix(config.name) + queue;
    grant(role, 'sqs', actions, stack.formatArn({ service: 'sqs', resource }));
  }
  for (const [pattern, actions] of Object.entries(access.objects ?? {})) {
    grant(role, 's3', actions, lake.bucket.arnForObjects(`${config.name}/${pattern}`));
    // Without this on the whole bucket, S3 answers for a missing object as for a forbidden one.
    if (actions.includes('GetObject')) grant(role, 's3', ['ListBucket'], lake.bucket.bucketArn);
    const onKey = actions.includes('PutObject') ? ['Decrypt', 'GenerateDataKey'] : ['Decrypt'];
    if (lake.keyArn) grant(role, 'kms', onKey, lake.keyArn);
  }
  if (access.publishes && config.deployment.iotRules) {
    const resource = `topic/${access.publishes}`;
    grant(role, 'iot', ['Publish'], stack.formatArn({ service: 'iot', resource }));
    if (!config.deployment.iotEndpoint) grant(role, 'iot', ['DescribeEndpoint'], '*');
  }
  Validations.of(role).acknowledge({
    id: 'AwsSolutions-IAM5',
    reason:
      "A wildcard matches only this Weir's queues, objects or topics. iot:DescribeEndpoint takes no resource.",
  });
}

export function grant(grantee: IGrantable, service: string, names: string[], arn: string): void {
  const actions = names.map((name) => `${service}:${name}`);
  if (actions.length > 0) Grant.addToPrincipal({ grantee, actions, resourceArns: [arn] });
}
