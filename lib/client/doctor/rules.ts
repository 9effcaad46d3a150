import {
  GetTopicRuleCommand,
  IoTClient,
  paginateListTopicRules,
  type Action,
} from '@aws-sdk/client-iot';
import { allRules, queueOfRule, type Rule } from '../../aws/rules.js';
import { queues } from '../../names.js';
import { isAsDeclared } from './deployed.js';
import {
  about,
  calling,
  faultsOr,
  MISSING,
  ok,
  problem,
  remarkOn,
  RESTORE,
  type Diagnosis,
  type Remark,
} from './diagnosis.js';
import type { Examination } from './examination.js';

interface RuleProperties {
  RuleName?: string;
  TopicRulePayload: { Sql: string; AwsIotSqlVersion?: string };
}

/** Whether each IoT rule exists, is enabled, and has the SQL and the queues that were deployed. */
export async function checkRules(examination: Examination): Promise<Diagnosis[]> {
  const { stack, deployed, deadline, sdk } = examination;
  const { name, deployment } = stack.config.weir;
  if (!deployment.iotRules) return about(name, [ok('It has none: deployment.iotRules is off.')]);

  const client = new IoTClient(sdk);
  // GetTopicRule answers for a missing rule as for a forbidden one, so only the list can tell.
  const listed = await deadline.list(
    'iot:ListTopicRules',
    paginateListTopicRules({ client, pageSize: 250 }, {}),
    (page) => page.rules,
  );

  /** The SQL differs between releases, so it is compared with the template's. */
  async function compareSql(rule: Rule, sql?: string, version?: string): Promise<Remark | false> {
    const declared = await deployed.resources<RuleProperties>('AWS::IoT::TopicRule');
    const own = declared.find(({ properties }) => properties.RuleName === rule.name);
    if (!own) return problem("It is not in the stack's template.", 'Deploy again.');
    const { Sql, AwsIotSqlVersion } = own.properties.TopicRulePayload;
    if (!isAsDeclared(sql, Sql)) {
      return problem(`Its SQL is "${sql}", and was deployed as "${Sql}".`, RESTORE);
    }
    return (
      version !== AwsIotSqlVersion &&
      problem(`Its SQL version is ${version}, and was deployed as ${AwsIotSqlVersion}.`, RESTORE)
    );
  }

  return deadline.each(allRules(stack.config.weir), async (own) => {
    if (!listed.some(({ ruleName }) => ruleName === own.name)) return [MISSING];
    const { rule = {} } = await calling(
      'iot:GetTopicRule',
      client.send(new GetTopicRuleCommand({ ruleName: own.name })),
    );
    const queue = queueOfRule(name, own);
    const deadLetters = queues.shared(name, 'dead-letters');
    return faultsOr('Enabled, and as deployed.', [
      rule.ruleDisabled === true &&
        problem(
          `It is disabled, so what is published on ${own.filter} is lost.`,
          `Run \`aws iot enable-topic-rule --rule-name ${own.name}\`.`,
        ),
      !rule.actions?.some((action) => sendsTo(action, queue)) &&
        problem(`It has no action that sends plain JSON to ${queue}.`, RESTORE),
      !sendsTo(rule.errorAction, deadLetters) &&
        problem(`Its error action does not send plain JSON to ${deadLetters}.`, RESTORE),
      await compareSql(own, rule.sql, rule.awsIotSqlVersion).catch(remarkOn),
    ]);
  });
}

function sendsTo({ sqs }: Action = {}, queue: string): boolean {
  return sqs?.queueUrl?.endsWith(`/${queue}`) === true && !sqs.useBase64;
}
