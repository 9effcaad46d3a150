/** IoT policies that confine a thing to the topics that bear its own name. */
import { Stack } from 'aws-cdk-lib';
import { CfnPolicy } from 'aws-cdk-lib/aws-iot';
import type { Construct } from 'constructs';
import { policyNames } from '../lib/aws/policies.js';
import { partitionRules, sharedRule, type Rule } from '../lib/aws/rules.js';
import { topicsOf, type Partition } from '../lib/config/partitions.js';
import { topics } from '../lib/names.js';
import { levelNames } from '../lib/topic-filter.js';

/** IoT Core fills this in from the certificate's thing. A client could choose its own client id. */
const THING = '${iot:Connection.Thing.ThingName}';

/** The resources on which to allow each action, less the account's part of their ARNs. */
type Allowed = Partial<Record<'iot:Publish' | 'iot:Subscribe' | 'iot:Receive', string[]>>;

/** Lets a thing publish its own readings to one partition. */
export function devicePolicy(scope: Construct, name: string, partition: Partition): CfnPolicy {
  return policy(scope, 'DevicePolicy', policyNames.device(name, partition.name), {
    'iot:Publish': deviceTopics(name, partition),
  });
}

/** Characters in a policy: IoT Core's limit, and the most that its other parts and one ARN add. */
const POLICY_LENGTH = { limit: 2048, frame: 360, arn: 50 };

export function fitsDevicePolicy(name: string, partition: Partition): boolean {
  const { limit, frame, arn } = POLICY_LENGTH;
  return (
    deviceTopics(name, partition).reduce((sum, { length }) => sum + arn + length, frame) <= limit
  );
}

function deviceTopics(name: string, partition: Partition): string[] {
  const [own, ...fleet] = partitionRules(name, partition);
  const allowed = topicsOf(partition).flatMap((template, index) => {
    const names = levelNames(template);
    if (names.includes('device')) return ownTopics(fleet[index], names.indexOf('device') + 1);
    // A level that stands for a variable or a tag does not hold the thing's name.
    return names.some(Boolean) ? [] : ownTopics(fleet[index], partition.deviceLevel);
  });
  return [...ownTopics(own), ...allowed];
}

/** Lets a thing publish facts as itself. */
export function publisherPolicy(scope: Construct, name: string): CfnPolicy {
  return policy(scope, 'PublisherPolicy', policyNames.publisher(name), {
    'iot:Publish': ownTopics(sharedRule(name, 'facts')),
  });
}

/** Lets a thing manage its own subscriptions, and receive its own summaries. */
export function subscriberPolicy(scope: Construct, name: string): CfnPolicy {
  const summaries = [topics.summaries(name, THING), `${topics.summaries(name, THING)}/*`];
  return policy(scope, 'SubscriberPolicy', policyNames.subscriber(name), {
    'iot:Publish': ownTopics(sharedRule(name, 'subscribe')),
    'iot:Subscribe': summaries.map((filter) => `topicfilter/${filter}`),
    'iot:Receive': summaries.map((topic) => `topic/${topic}`),
  });
}

/**
 * The topics of `rule` that have the thing's name at `level`, through the broker and through Basic
 * Ingest. There are none unless that level is the filter's only wildcard: a policy's `*` also
 * matches slashes, so any other would let a thing put a neighbour's name at that level.
 */
function ownTopics({ name, filter }: Rule, level?: number): string[] {
  const levels = filter.split('/');
  const own = levels.indexOf('+');
  const wildcards = levels.filter((text) => text === '+' || text === '#');
  if (own < 0 || wildcards.length > 1 || (level ?? own + 1) !== own + 1) return [];

  const topic = levels.map((text, index) => (index === own ? THING : literal(text))).join('/');
  return [`topic/${topic}`, `topic/$aws/rules/${name}/${topic}`];
}

/** Escapes what a policy would read as a wildcard or a variable. */
function literal(text: string): string {
  return text.replace(/[*?]|\$(?=\{)/g, (character) => `\${${character}}`);
}

function policy(scope: Construct, id: string, policyName: string, allowed: Allowed): CfnPolicy {
  const arn = (resource: string): string => Stack.of(scope).formatArn({ service: 'iot', resource });
  const connect = {
    Effect: 'Allow',
    Action: 'iot:Connect',
    Resource: [arn(`client/${THING}`)],
    Condition: { Bool: { 'iot:Connection.Thing.IsAttached': 'true' } },
  };
  const statements = Object.entries(allowed).map(([action, resources]) => ({
    Effect: 'Allow',
    Action: action,
    Resource: resources.map(arn),
  }));
  return new CfnPolicy(scope, id, {
    policyName,
    policyDocument: { Version: '2012-10-17', Statement: [connect, ...statements] },
  });
}
