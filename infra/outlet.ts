import { Alias } from 'aws-cdk-lib/aws-kms';
import type { Function as LambdaFunction } from 'aws-cdk-lib/aws-lambda';
import { SubscriptionFilter, Topic } from 'aws-cdk-lib/aws-sns';
import type { SubscriptionProps } from 'aws-cdk-lib/aws-sns-subscriptions';
import type { IQueue } from 'aws-cdk-lib/aws-sqs';
import type { Construct } from 'constructs';
import { OUTLET_PARTITION_ATTRIBUTE, OUTLET_TOPIC_VARIABLE } from '../lib/aws/environment.js';
import type { Config } from '../lib/config/config.js';
import { ConfigError } from '../lib/errors.js';
import { grant } from './grants.js';

export interface AttachOptions {
  /** @default every partition, also those added later */
  readonly partitions?: readonly string[];
  /** Keeps what SNS could not hand over. @default none */
  readonly deadLetterQueue?: IQueue;
}

/** The topic to which `store` publishes the readings that it has stored. */
export function createOutlet(scope: Construct, store: LambdaFunction): Topic {
  const topic = new Topic(scope, 'Outlet', {
    // This key's own policy admits the account's publishers, so the store needs no grant on it.
    masterKey: Alias.fromAliasName(scope, 'OutletKey', 'alias/aws/sns'),
    enforceSSL: true,
  });
  grant(store, ['sns:Publish'], topic.topicArn);
  store.addEnvironment(OUTLET_TOPIC_VARIABLE, topic.topicArn);
  return topic;
}

/** @throws ConfigError for a filter that could never match. */
export function outletSubscription(config: Config, options: AttachOptions): SubscriptionProps {
  const { partitions, deadLetterQueue } = options;
  if (!partitions) return { deadLetterQueue };

  const known = config.partitions.map(({ name }) => name);
  const problems = partitions
    .filter((name) => !known.includes(name))
    .map((name) => `partitions: "${name}" is not one of ${known.join(', ')}`);
  if (partitions.length === 0) problems.push('partitions: must not be empty');
  if (problems.length > 0) throw new ConfigError(problems, 'The attachment');

  const filter = SubscriptionFilter.stringFilter({ allowlist: [...partitions] });
  return { deadLetterQueue, filterPolicy: { [OUTLET_PARTITION_ATTRIBUTE]: filter } };
}
