import type { Bulletin } from '../model/bulletin.js';
import { severityOf } from '../model/incident.js';
import { messageJson } from '../formats/encodings.js';
import { notificationOf, wordsOf } from '../formats/incident-message.js';
import { topics } from '../names.js';
import { Broker } from './broker.js';
import { Notifier } from './notifier.js';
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
  const sns = new Notifier(stack.aws);
  const broker = new Broker(stack);

  return async (bulletin) => {
    const notification = notificationOf(name, bulletin);
    const { event, kind, summary } = notification;
    const json = messageJson(notification);
    // MQTT goes first. If it is down, no email is then sent again with every attempt.
    if (deployment.iotRules) await broker.publish(topics.incidents(name, kind), json);
    const subject = `[Weir ${name}] ${summary}`.replace(/[^ -~]/gu, '?').slice(0, SUBJECT_LENGTH);
    const attributes = {
      event: [event],
      kind: [kind],
      severity: [severityOf(bulletin.incidents[0])],
      type: bulletin.types,
      group: bulletin.groups,
    };
    await sns.publish(topicArns.json, json, attributes, subject);
    await sns.publish(topicArns.email, wordsOf(name, bulletin), attributes, subject);
  };
}
