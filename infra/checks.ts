import { CfnResource, Stack, Token } from 'aws-cdk-lib';
import type { Construct } from 'constructs';
import { allRules } from '../lib/aws/rules.js';
import { CLOUDFORMATION } from '../lib/aws/service-limits.js';
import { tagNames, type WeirConfig } from '../lib/config/config.js';
import { FEED_LEVELS, feedTemplate } from '../lib/config/feed-topic.js';
import { topicsOf, type Partition } from '../lib/config/partitions.js';
import { ConfigError } from '../lib/errors.js';
import { configFormat } from '../lib/formats/index.js';
import { DEFAULT_TYPE, topics } from '../lib/names.js';
import { filterOf, levelNames, overlap } from '../lib/topic-filter.js';
import { fitsDevicePolicy } from './iot-policies.js';
import { requireRegion } from './region.js';

const occupied = new WeakSet<Stack>();

/** @throws ConfigError listing whatever keeps a valid configuration from being deployed there. */
export function checkDeployable(weir: Construct, config: WeirConfig): void {
  const stack = Stack.of(weir);
  const problems = [
    ...tokens(config),
    ...topicClashes(config),
    ...unusableTopics(config),
    ...feedProblems(config),
    ...iotEndpointProblems(weir, config),
  ];
  if (occupied.has(stack)) {
    problems.push('scope: this stack has a Weir already, and commands find one by its stack');
  }
  if (problems.length > 0) throw new ConfigError(problems, weir.node.path);
  occupied.add(stack);
}

/** @throws ConfigError if CloudFormation could not create or delete the finished `weir` in one go. */
export function checkSize(weir: Construct): void {
  const { length } = weir.node.findAll().filter(CfnResource.isCfnResource);
  if (length <= CLOUDFORMATION.nestedResources) return;
  const problem =
    `partitions: with their topics they need ${length} resources, and CloudFormation deploys ` +
    `${CLOUDFORMATION.nestedResources} at most. Join topics with wildcards, or use a second stack`;
  throw new ConfigError([problem], weir.node.path);
}

/** The functions sign their publications for their own region, and may publish only there. */
function iotEndpointProblems(weir: Construct, { deployment }: WeirConfig): string[] {
  const region = /\.iot\.([a-z0-9-]+)\.amazonaws\./i.exec(deployment.iotEndpoint ?? '')?.[1];
  return region ? requireRegion(weir, 'deployment.iotEndpoint', region.toLowerCase()) : [];
}

/** The configuration is written into the layer at synth, before CloudFormation resolves anything. */
function* tokens(config: WeirConfig): Generator<string> {
  for (const [field, value] of Object.entries(configFormat.write(config) as object)) {
    if (Token.isUnresolved(JSON.stringify(value))) {
      yield `${field}: must be known at synth, but holds a value that only the deployment gives`;
    }
  }
}

/** Every type's partitions, each with the name of the field that has its topics. */
function partitionsOf({ deviceTypes }: WeirConfig): { field: string; partition: Partition }[] {
  return deviceTypes.flatMap(({ type, partitions }) => {
    const at = type === DEFAULT_TYPE ? '' : `deviceTypes.${type}.`;
    return partitions.map((partition, i) => ({ field: `${at}partitions[${i}].topic`, partition }));
  });
}

/** A publication that matched two rules would be taken twice, and a summary would feed itself. */
function* topicClashes(config: WeirConfig): Generator<string> {
  const { name } = config;
  const partitions = partitionsOf(config);
  const taken = [
    ...partitions.map(({ partition }) => topics.readings(name, partition.name, '+')),
    topics.facts(name, '+'),
    topics.subscribe(name, '+'),
    `${topics.summaries(name, '+')}/#`,
  ];
  for (const { field, partition } of partitions) {
    for (const filter of topicsOf(partition).map(filterOf)) {
      const clash = taken.find((other) => overlap(filter, other));
      if (clash) yield `${field}: overlaps ${clash}, which is in use already`;
      taken.push(filter);
    }
  }
}

function* unusableTopics(config: WeirConfig): Generator<string> {
  for (const { field, partition } of partitionsOf(config)) {
    if (topicsOf(partition).some((topic) => /\{(device|variable)\}/.test(filterOf(topic)))) {
      yield `${field}: a name in braces must be a whole level, as MQTT's wildcards are`;
    }
    if (config.deployment.iotRules && !fitsDevicePolicy(config.name, partition)) {
      yield `${field}: one IoT policy cannot hold all these. Give some to another partition`;
    }
  }
}

/** A name in braces can be any text, so a template is checked as if each were a wildcard. */
function* feedProblems(config: WeirConfig): Generator<string> {
  const { name, feed, deviceTypes, deployment } = config;
  if (!feed) return;
  if (!deployment.iotRules) yield 'feed: needs IoT Core, which deployment.iotRules turns off';

  const template = feedTemplate(name, feed);
  const published = filterOf(template);
  const heard = allRules(config).find(({ filter }) => overlap(published, filter));
  if (heard) {
    yield `feed.topic: Weir listens on ${heard.filter}, so it would take ${template} in again, without end`;
  }
  const summaries = `${topics.summaries(name, '+')}/#`;
  if (overlap(published, summaries))
    yield `feed.topic: overlaps ${summaries}, which is in use already`;

  const known = new Set([...FEED_LEVELS, ...deviceTypes.flatMap(tagNames)]);
  for (const level of levelNames(template)) {
    if (level === undefined || known.has(level)) continue;
    yield `feed.topic: {${level}} is not one of ${[...known].join(', ')}`;
  }
}
