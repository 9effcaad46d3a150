import { Duration, Stack } from 'aws-cdk-lib';
import {
  Alarm,
  ComparisonOperator,
  TreatMissingData,
  type AlarmProps,
} from 'aws-cdk-lib/aws-cloudwatch';
import { SnsAction } from 'aws-cdk-lib/aws-cloudwatch-actions';
import { ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import type { IFunction } from 'aws-cdk-lib/aws-lambda';
import { Topic } from 'aws-cdk-lib/aws-sns';
import { EmailSubscription } from 'aws-cdk-lib/aws-sns-subscriptions';
import type { Queue } from 'aws-cdk-lib/aws-sqs';
import { Construct } from 'constructs';
import { METRICS, MISSED_EXCHANGES } from '../lib/aws/metrics.js';
import type { WeirConfig } from '../lib/config/config.js';
import {
  devicesRefusedPercent,
  exchanges,
  functionFailures,
  iotTotal,
  PERIOD,
  refusedPercent,
  ruleFailures,
  weirMetric,
} from './metrics.js';

/**
 * Longer than any message is delayed on purpose. It shows a backlog and not a failing function, since
 * SQS leaves a message out of the queue's age once it has been received three times.
 */
const QUEUE_AGE = Duration.minutes(20);

/**
 * IoT Core's counts of what it dropped before any rule could act or any subscriber had it, with what each means. They are
 * watched for the whole account: the quotas are the account's, and a rule that is not found has
 * whatever name the device gave. AWS documents throttled rules under two names.
 */
const DROPPED = {
  'PublishIn.Throttle': 'throttled publications',
  'PublishOut.Throttle': 'discarded publications to a subscriber',
  'PublishRetained.Throttle': 'throttled retained publications',
  RuleMessageThrottled: 'throttled a rule',
  RuleExecutionThrottled: 'throttled a rule',
  RuleNotFound: 'got publications for a rule that is missing or disabled',
};

type Condition = Pick<AlarmProps, 'metric' | 'threshold'> & Partial<AlarmProps>;

/** For a loss. It looks three periods back, so that a count that arrives late is still seen. */
const EVEN_ONCE = { threshold: 0, evaluationPeriods: 3, datapointsToAlarm: 1 };

/** A service of AWS, while it acts for the stack's own account. */
export function ownService(scope: Construct, service: string): ServicePrincipal {
  return new ServicePrincipal(`${service}.amazonaws.com`, {
    conditions: { StringEquals: { 'aws:SourceAccount': Stack.of(scope).account } },
  });
}

/** A Weir's alarms, and the topic that hears of them. An alarm is billed for each metric in it. */
export class Alarms extends Construct {
  /** It is there even if `deployment.alarms` is off, for an app's own alarms. */
  readonly topic: Topic;
  private readonly enabled: boolean;

  constructor(scope: Construct, id: string, config: WeirConfig, deadLetters: Queue) {
    super(scope, id);
    const { name, deviceTypes, deployment } = config;
    this.enabled = deployment.alarms;

    // Not encrypted: CloudWatch cannot use the key that AWS manages, and alarms hold no readings.
    this.topic = new Topic(this, 'Topic', { displayName: `Weir ${name}`, enforceSSL: true });
    // Enforcing TLS replaces the default topic policy, which is what let CloudWatch publish.
    this.topic.grantPublish(ownService(this, 'cloudwatch'));
    if (deployment.alarmEmail) {
      this.topic.addSubscription(new EmailSubscription(deployment.alarmEmail));
    }

    this.add(this, 'Dead letters', `Weir ${name} gave up on some messages.`, {
      metric: deadLetters.metricApproximateNumberOfMessagesVisible({ period: PERIOD }),
      threshold: 0,
    });
    // Silence is the signal: an idle stack has no gate running to report the snapshot's age.
    this.add(this, 'Stale snapshot', `The exchange of Weir ${name} has stopped.`, {
      metric: exchanges(name, Duration.minutes(deployment.exchangeMinutes)),
      comparisonOperator: ComparisonOperator.LESS_THAN_THRESHOLD,
      // Each device type's exchange counts itself.
      threshold: deviceTypes.length,
      evaluationPeriods: MISSED_EXCHANGES,
    });
    const rejectRate = Math.max(...deviceTypes.map(({ gate }) => gate.rejectRate));
    const unusual = Math.round(100 * Math.min(0.5, Math.max(0.05, 5 * rejectRate)));
    const refusing = `Weir ${name} refuses more than ${unusual}% of its readings, or of the average device's values.`;
    this.add(this, 'Reject rate', refusing, {
      metric: refusedPercent(name),
      threshold: unusual,
      evaluationPeriods: 3,
    });
    // An alarm of its own, because one busy device that is refused keeps the one above firing.
    this.add(this, 'Devices refused', `Weir ${name} refuses most of its devices.`, {
      metric: devicesRefusedPercent(name),
      threshold: 50,
    });
    this.add(this, 'Retries', `The functions of Weir ${name} keep handing messages back.`, {
      metric: weirMetric(name, METRICS.retried),
      threshold: 0,
      evaluationPeriods: 3,
    });
    if (deployment.iotRules) this.watchIotCore();
  }

  watchFunction(fn: IFunction, description: string): void {
    this.add(fn, 'Function failures', `The function "${description}" fails, or is throttled.`, {
      metric: functionFailures(fn),
      threshold: 0,
      // A single failure is retried, and needs nobody.
      evaluationPeriods: 3,
      datapointsToAlarm: 2,
    });
  }

  watchQueue(queue: Queue, queueName: string): void {
    const summary = `A message in ${queueName} has waited ${QUEUE_AGE.toHumanString()}.`;
    this.add(queue, 'Queue age', summary, {
      metric: queue.metricApproximateAgeOfOldestMessage({ period: PERIOD }),
      threshold: QUEUE_AGE.toSeconds(),
    });
  }

  watchSeal(seal: IFunction, period: Duration): void {
    this.add(seal, 'Lake behind', 'Stored readings are not reaching the lake.', {
      metric: seal.metricErrors({ period }),
      threshold: 0,
      evaluationPeriods: 3,
    });
  }

  watchRule(rule: Construct, ruleName: string): void {
    const summary = `The IoT rule ${ruleName} could not read a publication, or reach a queue.`;
    this.add(rule, 'Rule failures', summary, { metric: ruleFailures(ruleName), ...EVEN_ONCE });
  }

  private watchIotCore(): void {
    for (const [metricName, what] of Object.entries(DROPPED)) {
      const summary = `In this account and region, IoT Core ${what} (${metricName}).`;
      this.add(new Construct(this, metricName), 'Dropped publications', summary, {
        metric: iotTotal(metricName),
        ...EVEN_ONCE,
      });
    }
  }

  /** @param section The alarm's heading in the runbook. */
  private add(scope: Construct, section: string, summary: string, condition: Condition): void {
    if (!this.enabled) return;
    const anchor = section.toLowerCase().replaceAll(' ', '-');
    const alarm = new Alarm(scope, section, {
      alarmDescription: `${summary} Runbook: docs/operations.md#${anchor} in the weir-iot package.`,
      comparisonOperator: ComparisonOperator.GREATER_THAN_THRESHOLD,
      evaluationPeriods: 1,
      treatMissingData: TreatMissingData.NOT_BREACHING,
      ...condition,
    });
    alarm.addAlarmAction(new SnsAction(this.topic));
  }
}
