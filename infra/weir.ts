import { CfnOutput, Duration } from 'aws-cdk-lib';
import type { CfnPolicy } from 'aws-cdk-lib/aws-iot';
import type { Function as LambdaFunction, IFunction } from 'aws-cdk-lib/aws-lambda';
import type { Topic } from 'aws-cdk-lib/aws-sns';
import { LambdaSubscription, SqsSubscription } from 'aws-cdk-lib/aws-sns-subscriptions';
import type { IQueue, Queue } from 'aws-cdk-lib/aws-sqs';
import { Construct } from 'constructs';
import { INCIDENT_TOPIC_VARIABLES, OUTLET_TOPIC_VARIABLE } from '../lib/aws/environment.js';
import { writeOutputs } from '../lib/aws/outputs.js';
import { typeNames } from '../lib/config/by-type.js';
import type { WeirConfig } from '../lib/config/config.js';
import { loadConfig } from '../lib/ingest/config-file.js';
import { clamp } from '../lib/maths/numbers.js';
import { DEFAULT_TYPE, queues, slug } from '../lib/names.js';
import { sealMinutes } from '../lib/store/lake/pace.js';
import { checkDeployable, checkSize } from './checks.js';
import { createDashboard } from './dashboard.js';
import { EncryptedQueue, EncryptedTopic } from './encryption.js';
import { addFunction, addRole, addSchedule } from './function.js';
import { publisherPolicy, subscriberPolicy } from './iot-policies.js';
import type { Lake } from './lake.js';
import { outletSubscription, type AttachOptions } from './outlet.js';
import { withoutReferences, type FleetProps } from './own-storage.js';
import { EVACUATION_TIMEOUT, PartitionStack } from './partition.js';
import { grant, grantAccess } from './permissions.js';
import { createShared, type Shared } from './shared.js';
import { Summaries } from './summaries.js';
import type { Tables } from './tables.js';
import { addWebhooks } from './webhooks.js';

/** Long enough to fit the largest warm-up. An exchange that overlaps the next is harmless. */
const EXCHANGE_TIMEOUT = Duration.minutes(2);

/** One whole core, and room for the largest file. */
const SEAL_MEMORY_MB = 1769;

/** A seal may run until the next is due, within these bounds. The second is Lambda's own. */
const SEAL_MINUTES = { least: 2, most: 15 };

/** `weir doctor` deletes the receipts that it reads. This clears those of a run that was interrupted. */
const RECEIPTS_KEPT = Duration.minutes(5);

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
    this.sort = addFunction(this, shared, 'sort');
    this.store = addFunction(this, shared, 'store');
    this.exchange = this.addExchange(shared);
    const { json, email } = INCIDENT_TOPIC_VARIABLES;
    this.incidentTopic = this.addTopic('Incidents', this.exchange, json);
    this.incidentEmailTopic = this.addTopic('IncidentEmails', this.exchange, email);
    this.webhooks = addWebhooks(this, shared);
    this.lake = shared.lake;
    this.lake.seal = this.addSeal(shared);
    this.partitions = this.addPartitions(shared);
    new EncryptedQueue(
      this,
      'Receipts',
      { queueName: queues.shared(this.config.name, 'receipts'), retentionPeriod: RECEIPTS_KEPT },
      'A receipt tells `weir doctor` that a probe has arrived. It is of no use once the command has ended.',
    );

    if (shared.ruleRole) {
      grantAccess(shared.ruleRole, 'rule', shared);
      this.publisherPolicy = publisherPolicy(this, this.config.name);
      this.subscriberPolicy = subscriberPolicy(this, this.config.name);
    }
    if (this.config.deployment.alarms) createDashboard(this, shared, this.exchange);
    const outputs = {
      WeirIncidentTopic: this.incidentTopic.topicArn,
      WeirIncidentEmailTopic: this.incidentEmailTopic.topicArn,
      ...writeOutputs(this.config, shared.resources),
    };
    for (const [key, value] of Object.entries(outputs)) {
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
    return (this.outletTopic ??= this.addTopic('Outlet', this.store, OUTLET_TOPIC_VARIABLE));
  }

  /** @param variable Tells `publisher` of the topic, in its environment. */
  private addTopic(id: string, publisher: LambdaFunction, variable: string): Topic {
    const topic = new EncryptedTopic(this, id, { displayName: 'Weir' });
    grant(publisher, 'sns', ['Publish'], topic.topicArn);
    publisher.addEnvironment(variable, topic.topicArn);
    return topic;
  }

  private addPartitions(shared: Shared): Map<string, PartitionStack> {
    const partitions = this.config.deviceTypes.flatMap(({ type, partitions: own }) =>
      own.map((partition) => ({ type, partition })),
    );
    const common = {
      shared,
      gateRole: addRole(this, shared, 'gate'),
      sort: this.sort,
      store: this.store,
      evacuator: addFunction(this, shared, 'evacuate', { timeout: EVACUATION_TIMEOUT }),
    };
    const stacks = partitions.map((own) => new PartitionStack(this, { ...common, ...own }));
    stacks
      .slice(STACKS_AT_ONCE)
      .forEach((stack, earlier) => stack.addStackDependency(stacks[earlier]));
    return new Map(partitions.map(({ partition }, index) => [partition.name, stacks[index]]));
  }

  private addExchange(shared: Shared): LambdaFunction {
    const target = addFunction(this, shared, 'exchange', { timeout: EXCHANGE_TIMEOUT });
    const minutes = this.config.deployment.exchangeMinutes;
    // Each device type has invocations of its own, so none can use up another's time or memory.
    for (const deviceType of typeNames(this.config)) {
      const id = deviceType === DEFAULT_TYPE ? 'Schedule' : `Schedule-${slug(deviceType)}`;
      addSchedule(this, id, { target, minutes, event: { deviceType } });
    }
    return target;
  }

  private addSeal(shared: Shared): LambdaFunction {
    const { config, lake, alarms } = shared;
    const minutes = sealMinutes(config);
    const target = addFunction(lake, shared, 'seal', {
      timeout: Duration.minutes(clamp(minutes, SEAL_MINUTES.least, SEAL_MINUTES.most)),
      memorySize: Math.max(SEAL_MEMORY_MB, config.deployment.memoryMb),
    });
    for (const deviceType of typeNames(config)) {
      addSchedule(lake, `Schedule-${slug(deviceType)}`, { target, minutes, event: { deviceType } });
    }
    alarms.watchSeal(target, Duration.minutes(minutes));
    return target;
  }
}
