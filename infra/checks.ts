import { Stack, Token } from 'aws-cdk-lib';
import type { Construct } from 'constructs';
import { allRules } from '../lib/aws/rules.js';
import type { Config } from '../lib/config/config.js';
import { ConfigError } from '../lib/errors.js';
import { topics } from '../lib/names.js';

const occupied = new WeakSet<Stack>();

/** @throws ConfigError listing whatever keeps a valid configuration from being deployed there. */
export function checkDeployable(weir: Construct, config: Config): void {
  const stack = Stack.of(weir);
  const problems = [...tokens(config), ...topicClashes(config)];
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
  const fleets = config.partitions.map(({ topic }) => topic);
  const own = allRules({
    name: config.name,
    partitions: config.partitions.map(({ name, available }) => ({ name, available })),
  }).map(({ filter }) => filter);
  own.push(`${topics.summaries(config.name, '+')}/#`);

  for (const [index, topic] of fleets.entries()) {
    if (topic === undefined) continue;
    const clash = [...own, ...fleets.slice(0, index)].find(
      (other) => other && overlap(topic, other),
    );
    if (clash) yield `partitions[${index}].topic: overlaps ${clash}, which is in use already`;
  }
}

/** Whether some topic matches both MQTT filters. */
function overlap(first: string, second: string): boolean {
  // A wildcard in the first level does not match a reserved topic.
  if (first.startsWith('$') !== second.startsWith('$')) return false;
  const [a, b] = [first.split('/'), second.split('/')];
  for (let i = 0; i < Math.max(a.length, b.length); i++) {
    if (a[i] === '#' || b[i] === '#') return true;
    if (i >= a.length || i >= b.length) return false;
    if (a[i] !== b[i] && a[i] !== '+' && b[i] !== '+') return false;
  }
  return true;
}
