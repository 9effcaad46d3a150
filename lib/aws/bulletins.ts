import { PublishCommand, SNSClient, type MessageAttributeValue } from '@aws-sdk/client-sns';
import type { Bulletin } from '../model/bulletin.js';
import { severityOf } from '../model/incident.js';
import { messageJson } from '../formats/encodings.js';
import { notificationOf, wordsOf } from '../formats/incident-message.js';
import { topics } from '../names.js';
import { Broker } from './broker.js';
import { clientOptions } from './client-options.js';
import type { Services } from './services.js';

/** SNS refuses a subject of 100 characters or more, or one with a control character. */
const SUBJECT_LENGTH = 99;

/** Tells the operator on every channel, and rejects if any did not take it. */
export type BulletinSender = (bulletin: Bulletin) => Promise<void>;

/**
 * Publishes to MQTT and to two topics: one for programs, and one for email. One topic could give each
 * its own form, but SNS then sends no attributes, and filters need them.
 */
export function bulletinSender(
  stack: Services,
  topicArns: Record<'json' | 'email', string>,
): BulletinSender {
  const { name, deployment } = stack.config.weir;
  const sns = new SNSClient(clientOptions(stack.aws));
  const broker = new Broker(stack);

  return async (bulletin) => {
    const notification = notificationOf(name, bulletin);
    const { event, kind, summary } = notification;
    const json = messageJson(notification);
    // MQTT goes first. If it is down, no email is then sent again with every attempt.
    if (deployment.iotRules) await broker.publish(topics.incidents(name, kind), json);
    const common = {
      Subject: `[Weir ${name}] ${summary}`.replace(/[^ -~]/gu, '?').slice(0, SUBJECT_LENGTH),
      MessageAttributes: {
        event: attribute([event]),
        kind: attribute([kind]),
        severity: attribute([severityOf(bulletin.incidents[0])]),
        type: attribute(bulletin.types),
        ...(bulletin.groups.length > 0 && { group: attribute(bulletin.groups) }),
      },
    };
    await sns.send(new PublishCommand({ ...common, TopicArn: topicArns.json, Message: json }));
    // SNS refuses half a surrogate pair, which a device's name can have.
    const words = Buffer.from(wordsOf(name, bulletin)).toString();
    await sns.send(new PublishCommand({ ...common, TopicArn: topicArns.email, Message: words }));
  };
}

/** A filter policy matches a list if it matches any of its names. */
function attribute(names: readonly string[]): MessageAttributeValue {
  return names.length === 1
    ? { DataType: 'String', StringValue: names[0] }
    : { DataType: 'String.Array', StringValue: messageJson(names) };
}
