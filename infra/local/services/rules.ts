import matches from 'mqtt-match';
import { messageOf } from '../../../lib/errors.js';
import { client, type Dispatch } from '../calls.js';
import type { Deployment } from '../template/deployment.js';
import { compileSql, type Publication, type Query } from './rule-sql.js';

interface Action {
  Sqs: { QueueUrl: string; RoleArn: string };
}

/** As the construct writes every rule: it sends to one queue, or failing that to another. */
interface RulePayload {
  Sql: string;
  Actions: [Action];
  ErrorAction: Action;
}

type Rule = RulePayload & Query & { readonly name: string };

const BASIC_INGEST = /^\$aws\/rules\/([^/]+)\/(.*)$/s;

/** IoT Core's rules engine. */
export class Rules {
  private readonly rules: readonly Rule[];

  constructor(
    deployment: Deployment,
    private readonly dispatch: Dispatch,
  ) {
    this.rules = deployment
      .ofType<{ TopicRulePayload: RulePayload }>('AWS::IoT::TopicRule')
      .map(({ ref, properties: { TopicRulePayload: rule } }) => ({
        name: ref,
        ...rule,
        ...compileSql(rule.Sql),
      }));
  }

  /**
   * @returns How many rules the publication set off.
   * @throws When a rule could deliver it nowhere, not even by its error action.
   */
  async apply({ topic: given, payload }: Publication): Promise<number> {
    const [, only, topic = given] = BASIC_INGEST.exec(given) ?? [];
    const triggered = this.rules.filter(
      ({ name, topicFilter }) => (only ?? name) === name && matches(topicFilter, topic),
    );
    await Promise.all(triggered.map((rule) => this.run(rule, { topic, payload })));
    return triggered.length;
  }

  private async run(rule: Rule, publication: Publication): Promise<void> {
    try {
      await this.send(rule, rule.Actions[0], rule.select(publication));
    } catch (error) {
      await this.send(rule, rule.ErrorAction, {
        ruleName: rule.name,
        topic: publication.topic,
        base64OriginalPayload: publication.payload.toString('base64'),
        failures: [{ failedAction: 'SqsAction', errorMessage: messageOf(error) }],
      });
    }
  }

  private async send({ name }: Rule, { Sqs }: Action, message: object): Promise<void> {
    const sqs = client(this.dispatch, 'sqs', { type: 'rule', name, role: Sqs.RoleArn });
    // fauxqs refuses surrogate pairs, which SQS allows. Escaped, they are the same JSON.
    const MessageBody = JSON.stringify(message).replace(
      /[\ud800-\udfff]/g,
      (unit) => `\\u${unit.charCodeAt(0).toString(16)}`,
    );
    await sqs('SendMessage', { QueueUrl: Sqs.QueueUrl, MessageBody });
  }
}
