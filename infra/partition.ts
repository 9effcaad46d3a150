import { CustomResource, Duration, NestedStack } from 'aws-cdk-lib';
import type { IRole } from 'aws-cdk-lib/aws-iam';
import type { CfnPolicy } from 'aws-cdk-lib/aws-iot';
import type { Function as LambdaFunction, IFunction } from 'aws-cdk-lib/aws-lambda';
import type { Queue } from 'aws-cdk-lib/aws-sqs';
import type { Construct } from 'constructs';
import type { EvacuationProperties } from '../lib/aws/environment.js';
import { inboxWindowSeconds } from '../lib/aws/inbox.js';
import { partitionRules } from '../lib/aws/rules.js';
import { configOf } from '../lib/config/by-type.js';
import type { Partition } from '../lib/config/partitions.js';
import { queues, slug } from '../lib/names.js';
import { storeWindowSeconds } from '../lib/store/lake/pace.js';
import { addFunction } from './function.js';
import { devicePolicy } from './iot-policies.js';
import { addShardQueue, WorkQueue } from './queue.js';
import { addRule } from './rule.js';
import type { Shared } from './shared.js';

/**
 * Each batch costs a message to every shard that it has readings of, so a large one is cheaper.
 * Lambda ends a batch early when its event reaches 6 MB.
 */
const INBOX_BATCH = 1000;

/** Lambda's longest. */
export const EVACUATION_TIMEOUT = Duration.minutes(15);

/** SQS's counts can be a minute behind, and a function that began before the deployment may still send. */
const QUIET = Duration.minutes(1);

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

    const [inboxName, shardsName, storeName] = queues.ofPartition(name, partition.name);
    const inboxWindow = inboxWindowSeconds(configOf(shared.config, type));
    const inbox = new WorkQueue(this, 'Inbox', shared, inboxName, inboxWindow);
    this.gate = addFunction(this, shared, 'gate', { role: gateRole });
    const [shardQueue, toGate] = addShardQueue(this, shared, shardsName, this.gate);
    const storeWindow = storeWindowSeconds(shared.config);
    const storeQueue = new WorkQueue(this, 'StoreQueue', shared, storeName, storeWindow);
    this.inbox = inbox;
    this.shardQueue = shardQueue;
    this.storeQueue = storeQueue;

    const rules = partitionRules(name, partition, type);
    this.addEvacuation(evacuator, [
      ...rules.flatMap((rule) => addRule(this, shared, rule, inbox) ?? []),
      inbox.feed(sort, { batchSize: deployment.batchSize ?? INBOX_BATCH }),
      toGate,
      storeQueue.feed(store),
    ]);
    if (deployment.iotRules) this.devicePolicy = devicePolicy(this, name, partition);
  }

  /**
   * A deployment that removes the partition deletes the queues' `users`, then has `evacuator` empty the
   * queues, and only then deletes them. If they cannot be emptied, they stay with their alarms.
   */
  private addEvacuation(evacuator: IFunction, users: readonly Construct[]): void {
    const own = [this.inbox, this.shardQueue, this.storeQueue];
    const evacuation = new CustomResource(this, 'Evacuation', {
      serviceToken: evacuator.functionArn,
      serviceTimeout: EVACUATION_TIMEOUT.plus(QUIET),
      properties: {
        Queues: own.map(({ queueName }) => queueName),
        QuietSeconds: String(QUIET.toSeconds()),
      } satisfies EvacuationProperties,
    });
    const parts = own.flatMap(({ node }) => node.children);
    evacuation.node.addDependency(...parts.filter((part) => !users.includes(part)));
    for (const { node } of users) node.addDependency(evacuation);
  }
}
