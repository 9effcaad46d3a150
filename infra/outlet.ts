import { SubscriptionFilter } from 'aws-cdk-lib/aws-sns';
import type { SubscriptionProps } from 'aws-cdk-lib/aws-sns-subscriptions';
import type { IQueue } from 'aws-cdk-lib/aws-sqs';
import type { Construct } from 'constructs';
import { OUTLET_ATTRIBUTES } from '../lib/aws/environment.js';
import { typeNames } from '../lib/config/by-type.js';
import type { WeirConfig } from '../lib/config/config.js';
import { ConfigError } from '../lib/errors.js';
import { requireRegion } from './region.js';

export interface AttachOptions {
  /** @default every device type, also those added later */
  readonly types?: readonly string[];
  /** @default every partition, also those added later */
  readonly partitions?: readonly string[];
  /** Keeps what SNS could not hand over. It must be in the stack's region. @default none */
  readonly deadLetterQueue?: IQueue;
}

/** @throws ConfigError for a filter that could never match, or a dead-letter queue that SNS cannot use. */
export function outletSubscription(
  scope: Construct,
  config: WeirConfig,
  options: AttachOptions,
): SubscriptionProps {
  const { types, deadLetterQueue } = options;
  const chosenTypes = config.deviceTypes.filter(({ type }) => types?.includes(type) ?? true);
  const known = {
    types: typeNames(config),
    partitions: chosenTypes.flatMap(({ partitions }) => partitions.map(({ name }) => name)),
  };
  const problems = deadLetterQueue
    ? requireRegion(scope, 'deadLetterQueue', deadLetterQueue.env.region)
    : [];
  const filterPolicy: Record<string, SubscriptionFilter> = {};
  for (const field of ['types', 'partitions'] as const) {
    const chosen = options[field];
    if (!chosen) continue;
    if (chosen.length === 0) problems.push(`${field}: must not be empty`);
    for (const name of chosen.filter((given) => !known[field].includes(given))) {
      problems.push(`${field}: "${name}" is not one of ${known[field].join(', ')}`);
    }
    filterPolicy[OUTLET_ATTRIBUTES[field]] = SubscriptionFilter.stringFilter({
      allowlist: [...chosen],
    });
  }
  if (problems.length > 0) throw new ConfigError(problems, 'The attachment');
  return { deadLetterQueue, ...((types ?? options.partitions) && { filterPolicy }) };
}
