import { CfnOutput, Duration } from 'aws-cdk-lib';
import { Rule, RuleTargetInput, Schedule } from 'aws-cdk-lib/aws-events';
import { LambdaFunction as LambdaTarget } from 'aws-cdk-lib/aws-events-targets';
import type { Role } from 'aws-cdk-lib/aws-iam';
import type { CfnPolicy } from 'aws-cdk-lib/aws-iot';
import type { Function as LambdaFunction, IFunction } from 'aws-cdk-lib/aws-lambda';
import type { Topic } from 'aws-cdk-lib/aws-sns';
import { LambdaSubscription, SqsSubscription } from 'aws-cdk-lib/aws-sns-subscriptions';
import type { IQueue, Queue } from 'aws-cdk-lib/aws-sqs';
import { Construct } from 'constructs';
import type { ExchangeEvent } from '../lib/aws/environment.js';
import { writeOutputs } from '../lib/aws/outputs.js';
import { loadConfig } from '../lib/ingest/config-file.js';
import { typeNames } from '../lib/config/by-type.js';
import type { WeirConfig } from '../lib/config/config.js';
import { DEFAULT_TYPE, slug } from '../lib/names.js';
import { readsSparkplug } from '../lib/ingest/payloads/formats/needed.js';
import { checkDeployable, checkSize } from './checks.js';
import { createDashboard } from './dashboard.js';
import { addEvacuator } from './evacuation.js';
import { grantShards } from './shard-grants.js';
import { grantFeed } from './feed.js';
import { functionRole, WeirFunction } from './function.js';
import { CONSUME, grantPartitionQueues, grantQueue, grantTable, POSTPONE, SEND } from './grants.js';
import { addIncidents } from './incidents.js';
import { publisherPolicy, subscriberPolicy } from './iot-policies.js';
import type { Lake } from './lake.js';
import { createOutlet, outletSubscription, type AttachOptions } from './outlet.js';
import { PartitionStack } from './partition.js';
import { withoutReferences, type FleetProps } from './own-storage.js';
import { addReceipts } from './receipts.js';
import { addSeal } from './seal.js';
import { createShared, type Shared } from './shared.js';
import { Summaries } from './summaries.js';
import type { Tables } from './tables.js';
import { addWebhooks } from './webhooks.js';

/** Long enough to fit the largest warm-up. An exchange that overlaps the next is harmless. */
const EXCHANGE_TIMEOUT = Duration.minutes(2);

/** IoT Core and Lambda take only a few changes a second, which a hundred stacks would exceed. */
const STACKS_AT_ONCE = 10;

export type { FleetProps };

/** A data-quality gate for IoT readings, from the IoT rules to the tables and the summaries. */
export class Weir extends Construct {
  /** The props with every default filled in. */
  readonly config: WeirConfig;
  readonly tables: Tables;
  readonly deadLetters: Queue;
  /** Every alarm notifies this topic. */
  readonly alarmTopic: Topic;
  /** Is told of incidents in JSON. Its messages have the attributes `event`, `kind`, `severity`, `type` and `group`. */
  readonly incidentTopic: Topic;
  /** Is told the same in sentences, for email. */
  readonly incidentEmailTopic: Topic;
  /** Calls the webhooks, if there are any. Grant it any key of your own that their secrets are encrypted with. */
  readonly webhooks?: LambdaFunction;
  readonly summaries: Summaries;
  readonly sort: LambdaFunction;
  readonly store: LambdaFunction;
  readonly exchange: LambdaFunction;
  readonly lake: Lake;
  /** Those of every device type, by name. */
  readonly partitions: ReadonlyMap<string, PartitionStack>;
  /** Lets a thing publish facts as itself. Absent if `deployment.iotRules` is off. */
  readonly publisherPolicy?: CfnPolicy;
  /** Lets a thing subscribe, and receive its own summaries. Absent likewise. */
  readonly subscriberPolicy?: CfnPolicy;
  private outletTopic?: Topic;

  /** @throws ConfigError listing every mistake in `props`. */
  constructor(scope: Construct, id: string, props: FleetProps) {
    super(scope, id);
    const { input, storage } = withoutReferences(props);
    this.config = loadConfig(input, this.node.path).config.weir;
    checkDeployable(this, this.config);
    const shared = createShared(this, this.config, storage);
    this.tables = shared.tables;
    this.deadLetters = shared.deadLetters;
    this.alarmTopic = shared.alarms.topic;

    this.summaries = new Summaries(this, 'Summaries', shared);
    this.sort = this.addSort(shared);
    this.store = this.addStore(shared);
    grantFeed(this.store, this.config);
    this.exchange = this.addExchange(shared);
    const incidents = addIncidents(this, shared, this.exchange);
    this.incidentTopic = incidents.json;
    this.incidentEmailTopic = incidents.email;
    this.webhooks = addWebhooks(this, shared, this.exchange);
    this.lake = shared.lake;
    this.lake.seal = addSeal(shared);
    this.partitions = this.addPartitions(shared);
    // The gates share one role.
    const [{ gate }] = this.partitions.values();
    const { summarise, subscribe, deliver } = this.summaries;
    addReceipts(this, this.config.name, [
      this.sort,
      gate,
      this.store,
      summarise,
      subscribe,
      deliver,
      ...(this.webhooks ? [this.webhooks] : []),
    ]);

    if (this.config.deployment.iotRules) {
      this.publisherPolicy = publisherPolicy(this, this.config.name);
      this.subscriberPolicy = subscriberPolicy(this, this.config.name);
    }
    if (this.config.deployment.alarms) createDashboard(this, shared, this.exchange);
    for (const [key, value] of Object.entries(writeOutputs(this.config, shared.resources))) {
      new CfnOutput(this, key, { value }).overrideLogicalId(key);
    }
    checkSize(this);
  }

  /** Sends `queue` the accepted readings once they are stored, at least once. */
  attachQueue(queue: IQueue, options: AttachOptions = {}): void {
    const props = outletSubscription(this, this.config, options);
    this.outlet().addSubscription(
      new SqsSubscription(queue, { ...props, rawMessageDelivery: true }),
    );
  }

  /** Invokes `handler` with an SNS event of accepted readings once they are stored, at least once. */
  attachFunction(handler: IFunction, options: AttachOptions = {}): void {
    const props = outletSubscription(this, this.config, options);
    this.outlet().addSubscription(new LambdaSubscription(handler, props));
  }

  /** Made on first use, so that a Weir with nothing attached pays for no publications. */
  private outlet(): Topic {
    return (this.outletTopic ??= createOutlet(this, this.store));
  }

  private addPartitions(shared: Shared): Map<string, PartitionStack> {
    const partitions = this.config.deviceTypes.flatMap(({ type, partitions: own }) =>
      own.map((partition) => ({ type, partition })),
    );
    const common = {
      shared,
      gateRole: this.addGateRole(shared),
      sort: this.sort,
      store: this.store,
      evacuator: addEvacuator(this, shared),
    };
    const stacks = partitions.map((own) => new PartitionStack(this, { ...common, ...own }));
    stacks
      .slice(STACKS_AT_ONCE)
      .forEach((stack, earlier) => stack.addStackDependency(stacks[earlier]));
    return new Map(partitions.map(({ partition }, index) => [partition.name, stacks[index]]));
  }

  private addSort(shared: Shared): LambdaFunction {
    const { name, deviceTypes } = this.config;
    const role = functionRole(this, 'SortRole', shared);
    grantPartitionQueues(role, name, 'inbox', CONSUME);
    grantTable(role, this.tables.ledger, 'Query');
    grantPartitionQueues(role, name, 'shards', SEND);
    if (deviceTypes.some(readsSparkplug)) {
      grantPartitionQueues(role, name, 'inbox', POSTPONE);
      grantTable(role, this.tables.state, 'Query', 'PutItem');
    }
    return new WeirFunction(this, 'Sort', { shared, handler: 'sort', role });
  }

  private addGateRole(shared: Shared): Role {
    const { name } = this.config;
    const role = functionRole(this, 'GateRole', shared);
    grantPartitionQueues(role, name, 'shards', [...CONSUME, ...POSTPONE, ...SEND]);
    grantTable(role, this.tables.ledger, 'Query');
    grantShards(role, shared);
    shared.lake.grantObjects(role, 'shards/*', 's3:PutObject');
    grantTable(role, this.tables.quarantine, 'BatchGetItem', 'Query');
    return role;
  }

  private addStore(shared: Shared): LambdaFunction {
    const role = functionRole(this, 'StoreRole', shared);
    grantPartitionQueues(role, this.config.name, 'store', CONSUME);
    for (const folder of ['staged', 'pending'])
      shared.lake.grantObjects(role, `${folder}/*`, 's3:PutObject');
    grantTable(role, this.tables.state, 'Query');
    grantTable(role, this.tables.summaries, 'Query');
    grantQueue(role, this.summaries.facts, SEND);
    return new WeirFunction(this, 'Store', { shared, handler: 'store', role });
  }

  private addExchange(shared: Shared): LambdaFunction {
    const role = functionRole(this, 'ExchangeRole', shared);
    grantTable(
      role,
      this.tables.state,
      'GetItem',
      'BatchGetItem',
      'Query',
      'PutItem',
      'BatchWriteItem',
    );
    grantTable(role, this.tables.summaries, 'GetItem', 'Query', 'PutItem');
    grantTable(role, this.tables.ledger, 'Query');
    shared.lake.grantRead(role, 'shards/*');
    grantPartitionQueues(role, this.config.name, 'inbox', ['sqs:GetQueueAttributes']);
    grantPartitionQueues(role, this.config.name, 'shards', SEND);
    const exchange = new WeirFunction(this, 'Exchange', {
      shared,
      handler: 'exchange',
      role,
      timeout: EXCHANGE_TIMEOUT,
    });
    // Each device type has invocations of its own, so none can use up another's time or memory.
    for (const deviceType of typeNames(this.config)) {
      const event = RuleTargetInput.fromObject({ deviceType } satisfies ExchangeEvent);
      new Rule(this, deviceType === DEFAULT_TYPE ? 'Schedule' : `Schedule-${slug(deviceType)}`, {
        schedule: Schedule.rate(Duration.minutes(this.config.deployment.exchangeMinutes)),
        targets: [new LambdaTarget(exchange, { event })],
      });
    }
    return exchange;
  }
}
