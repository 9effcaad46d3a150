import { Stack, Token } from 'aws-cdk-lib';
import type { Construct } from 'constructs';
import { allRules } from '../lib/aws/rules.js';
import type { Config } from '../lib/config/config.js';
import { topicsOf } from '../lib/config/partitions.js';
import { ConfigError } from '../lib/errors.js';
import { topics } from '../lib/names.js';
import { filterOf, overlap } from '../lib/payloads/topic-filter.js';
import { fitsDevicePolicy } from './iot-policies.js';

const occupied = new WeakSet<Stack>();

/** @throws ConfigError listing whatever keeps a valid configuration from being deployed there. */
export function checkDeployable(weir: Construct, config: Config): void {
  const stack = Stack.of(weir);
  const problems = [...tokens(config), ...topicClashes(config), ...unusableTopics(config)];
  if (occupied.has(stack)) {
    problems.push('scope: this stack has a Weir already, and commands find one by its stack');
  }
  if (problems.length > 0) throw new ConfigError(problems, weir.node.path);
  occupied.add(stack);
}

/** The configuration is written into the layer at synth, before CloudFormation resolves anything. */
function* tokens(config: Config): Generator<string> {
  for (const [field, value] of Object.entries(config)) {
    if (Token.isUnresolved(JSON.stringify(value))) {
      yield `${field}: must be known at synth, but holds a value that only the deployment gives`;
    }
  }
}

/** A publication that matched two rules would be taken twice, and a summary would feed itself. */
function* topicClashes(config: Config): Generator<string> {
  const taken = allRules({
    name: config.name,
    partitions: config.partitions.map(({ name, available }) => ({ name, available })),
  }).map(({ filter }) => filter);
  taken.push(`${topics.summaries(config.name, '+')}/#`);

  for (const [index, partition] of config.partitions.entries()) {
    for (const filter of topicsOf(partition).map(filterOf)) {
      const clash = taken.find((other) => overlap(filter, other));
      if (clash) yield `partitions[${index}].topic: overlaps ${clash}, which is in use already`;
      taken.push(filter);
    }
  }
}

function* unusableTopics({ name, partitions, deployment }: Config): Generator<string> {
  for (const [index, partition] of partitions.entries()) {
    const field = `partitions[${index}].topic`;
    if (topicsOf(partition).some((topic) => /\{(device|variable)\}/.test(filterOf(topic)))) {
      yield `${field}: a name in braces must be a whole level, as MQTT's wildcards are`;
    }
    if (deployment.iotRules && !fitsDevicePolicy(name, partition)) {
      yield `${field}: one IoT policy cannot hold all these. Give some to another partition`;
    }
  }
}
