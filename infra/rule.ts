import { CfnTopicRule } from 'aws-cdk-lib/aws-iot';
import type { IQueue } from 'aws-cdk-lib/aws-sqs';
import type { Construct } from 'constructs';
import type { Rule } from '../lib/aws/rules.js';
import type { Envelope } from '../lib/model/envelope.js';
import { envelopeFormat } from '../lib/formats/index.js';
import type { Shared } from './shared.js';

/** `partition` is a keyword in many dialects of SQL, and AWS does not list IoT Core's. */
type Alias = Exclude<keyof Envelope, 'partition'> | 'partitionName' | 'v';

/** Sends what matches `rule` to `queue`, in envelopes. Does nothing if `deployment.iotRules` is off. */
export function addRule(
  scope: Construct,
  shared: Shared,
  rule: Rule,
  queue: IQueue,
): CfnTopicRule | undefined {
  const { ruleRole: role, deadLetters, alarms } = shared;
  if (!role) return undefined;

  const sendTo = ({ queueUrl }: IQueue): CfnTopicRule.ActionProperty => ({
    sqs: { queueUrl, roleArn: role.roleArn, useBase64: false },
  });
  const resource = new CfnTopicRule(scope, rule.name, {
    ruleName: rule.name,
    topicRulePayload: {
      sql: envelopeSql(rule),
      // CloudFormation's default is 2015-10-08, which cannot encode the payload.
      awsIotSqlVersion: '2016-03-23',
      ruleDisabled: false,
      actions: [sendTo(queue)],
      errorAction: sendTo(deadLetters),
    },
  });
  // A rule is live once it exists, so it waits for the role's policy.
  resource.node.addDependency(role);
  alarms.watchRule(resource, rule.name);
  return resource;
}

/**
 * The partition is a constant and not a level of the topic, so the same SQL serves a fleet's own
 * topics. Under Basic Ingest `topic()` leaves out `$aws/rules/<name>/`, and so reads the same too.
 */
function envelopeSql({ kind, partition, deviceType, filter }: Rule): string {
  const fields: Record<Alias, string | undefined> = {
    v: String(envelopeFormat.version),
    kind: `'${kind}'`,
    partitionName: partition && `'${partition}'`,
    deviceType: deviceType && `'${deviceType}'`,
    id: 'newuuid()',
    topic: 'topic()',
    receivedAt: 'timestamp()',
    payload: "encode(*, 'base64')",
  };
  const select = Object.entries(fields).flatMap(([as, value]) =>
    value ? `${value} AS ${as}` : [],
  );
  return `SELECT ${select.join(', ')} FROM '${filter}'`;
}
