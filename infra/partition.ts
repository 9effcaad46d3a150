import { NestedStack } from 'aws-cdk-lib';
import type { IRole } from 'aws-cdk-lib/aws-iam';
import type { CfnPolicy } from 'aws-cdk-lib/aws-iot';
import type { Function as LambdaFunction, IFunction } from 'aws-cdk-lib/aws-lambda';
import type { Queue } from 'aws-cdk-lib/aws-sqs';
import type { Construct } from 'constructs';
import { inboxWindowSeconds } from '../lib/aws/inbox.js';
import { partitionRules } from '../lib/aws/rules.js';
import { configOf } from '../lib/config/by-type.js';
import type { Partition } from '../lib/config/partitions.js';
import { storeWindowSeconds } from '../lib/store/lake/pace.js';
import { queues, slug } from '../lib/names.js';
import { addEvacuation } from './evacuation.js';
import { WeirFunction } from './function.js';
import { devicePolicy } from './iot-policies.js';
import { ShardQueue, WorkQueue } from './queue.js';
import { addRule } from './rule.js';
import type { Shared } from './shared.js';

/**
 * Each batch costs a message to every shard that it has readings of, so a large one is cheaper.
 * Lambda ends a batch early when its event reaches 6 MB.
 */
const INBOX_BATCH = 1000;

interface PartitionStackProps {
  readonly shared: Shared;
  /** The partition's device type. */
  readonly type: string;
  readonly partition: Partition;
  readonly gateRole: IRole;
  readonly sort: IFunction;
  readonly store: IFunction;
  readonly evacuator: IFunction;
}

/**
 * One partition's resources, nested so that a hundred fit CloudFormation's limits. Its id comes
 * from the partition's name, so adding, removing or reordering others leaves it alone.
 */
export class PartitionStack extends NestedStack {
  /** Publications that wait to be decoded and sorted into shards. */
  readonly inbox: Queue;
  /** Sorted readings that wait for the gate. */
  readonly shardQueue: Queue;
  /** Judges some of its device type's shards. */
  readonly gate: LambdaFunction;
  /** Accepted readings that any gate has routed to this partition. */
  readonly storeQueue: Queue;
  /** Lets a thing publish its own readings here. Absent if `deployment.iotRules` is off. */
  readonly devicePolicy?: CfnPolicy;

  constructor(scope: Construct, props: PartitionStackProps) {
    const { shared, type, partition, gateRole, sort, store, evacuator } = props;
    const { name, deployment } = shared.config;
    super(scope, `Partition-${slug(partition.name)}`, {
      description: `Weir ${name}: partition ${slug(partition.name)}`,
    });

    const inbox = new WorkQueue(this, 'Inbox', {
      shared,
      queueName: queues.inbox(name, partition.name),
      batchWindowSeconds: inboxWindowSeconds(configOf(shared.config, type)),
    });
    const shardQueue = new ShardQueue(this, 'ShardQueue', {
      shared,
      queueName: queues.shards(name, partition.name),
    });
    const storeQueue = new WorkQueue(this, 'StoreQueue', {
      shared,
      queueName: queues.store(name, partition.name),
      batchWindowSeconds: storeWindowSeconds(shared.config),
    });
    this.gate = new WeirFunction(this, 'Gate', { shared, handler: 'gate', role: gateRole });
    this.inbox = inbox;
    this.shardQueue = shardQueue;
    this.storeQueue = storeQueue;

    const evacuation = addEvacuation(this, evacuator, [inbox, shardQueue, storeQueue]);
    const rules = partitionRules(name, partition, type);
    const users = [
      ...rules.flatMap((rule) => addRule(this, shared, rule, inbox) ?? []),
      inbox.feed(sort, { batchSize: deployment.batchSize ?? INBOX_BATCH }),
      shardQueue.feed(this.gate),
      storeQueue.feed(store),
    ];
    // These are then deleted first, so that the queues are left alone while they are emptied.
    for (const { node } of users) node.addDependency(evacuation);
    if (deployment.iotRules) this.devicePolicy = devicePolicy(this, name, partition);
  }
}
