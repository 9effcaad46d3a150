/** Whether the rules, event source mappings and schedules are enabled, and still as they were deployed. */
import type { Action } from '@aws-sdk/client-iot';
import { allRules, queueOfRule } from '../../aws/rules.js';
import { take } from '../../collections.js';
import { nameIn, queues } from '../../names.js';
import type { Examination, Reference } from './deployed.js';
import { about, drifted, faultsOr, MISSING, NOT_CREATED, ok, problem } from './diagnosis.js';
import { remarkOn, warning, type Diagnosis, type Remark } from './diagnosis.js';

interface RuleProperties {
  RuleName?: string;
  TopicRulePayload: { Sql: string; AwsIotSqlVersion?: string };
}

interface MappingProperties {
  EventSourceArn?: Reference;
  Enabled?: boolean;
  FunctionResponseTypes?: string[];
  FilterCriteria?: object;
}

interface ScheduleProperties {
  ScheduleExpression?: string;
  State?: string;
  Targets?: { Id: string; Arn: Reference; Input?: string }[];
}

const AS_DEPLOYED = 'Enabled, and as deployed.';
const PARTIAL_FAILURES = 'ReportBatchItemFailures';

/** The stack may be an app's own, with resources that are off on purpose. */
const DEPLOYED_DISABLED = warning(
  'It was deployed disabled.',
  "If it is one of Weir's, enable it in your app and deploy again.",
);

export async function checkRules({ stack, deployed, calls }: Examination): Promise<Diagnosis[]> {
  const { weir } = stack.config;
  if (!weir.deployment.iotRules)
    return about(weir.name, [ok('It has none: deployment.iotRules is off.')]);

  const { iot } = calls.services;
  // GetTopicRule answers for a missing rule as for a forbidden one, so only the list can tell.
  const pages = await take(iot.paginateListTopicRules({}, { pageSize: 250 }));
  const listed = pages.flatMap(({ rules = [] }) => rules.map(({ ruleName }) => ruleName));

  /** The SQL differs between releases, so it is compared with the template's. */
  async function compareSql(name: string, sql?: string, version?: string): Promise<Remark | false> {
    const all = await deployed.resources<RuleProperties>('AWS::IoT::TopicRule');
    const declared = all.find(({ properties }) => properties.RuleName === name);
    if (!declared) return problem("It is not in the stack's template.", 'Deploy again.');
    const { Sql, AwsIotSqlVersion } = declared.properties.TopicRulePayload;
    if (!isAsDeclared(sql, Sql))
      return drifted(`Its SQL is "${sql}", and was deployed as "${Sql}".`);
    if (version === AwsIotSqlVersion) return false;
    return drifted(`Its SQL version is ${version}, and was deployed as ${AwsIotSqlVersion}.`);
  }

  return calls.each(allRules(weir), async (expected) => {
    const { name, filter } = expected;
    if (!listed.includes(name)) return [MISSING];
    const { rule = {} } = await iot.getTopicRule({ ruleName: name });
    const queue = queueOfRule(weir.name, expected);
    const deadLetters = queues.shared(weir.name, 'dead-letters');
    return faultsOr(AS_DEPLOYED, [
      rule.ruleDisabled &&
        problem(
          `It is disabled, so what is published on ${filter} is lost.`,
          `Run \`aws iot enable-topic-rule --rule-name ${name}\`.`,
        ),
      !rule.actions?.some((action) => sendsTo(action, queue)) &&
        drifted(`It has no action that sends plain JSON to ${queue}.`),
      !sendsTo(rule.errorAction, deadLetters) &&
        drifted(`Its error action does not send plain JSON to ${deadLetters}.`),
      await compareSql(name, rule.sql, rule.awsIotSqlVersion).catch(remarkOn),
    ]);
  });
}

export async function checkMappings({ deployed, calls }: Examination): Promise<Diagnosis[]> {
  const declared = await deployed.resources<MappingProperties>('AWS::Lambda::EventSourceMapping');
  const mappings = declared.map(({ name: UUID, created, properties, nameOf }) => {
    return { name: nameIn(nameOf(properties.EventSourceArn) ?? UUID), UUID, created, properties };
  });

  return calls.each(mappings, async ({ UUID, created, properties }) => {
    if (!created) return [NOT_CREATED];
    const live = await calls.services.lambda.getEventSourceMapping({ UUID });
    return faultsOr(AS_DEPLOYED, [
      live.State !== 'Enabled' &&
        (properties.Enabled === false ? DEPLOYED_DISABLED : remarkOnState(UUID, live.State)),
      properties.FunctionResponseTypes?.includes(PARTIAL_FAILURES) &&
        !live.FunctionResponseTypes?.includes(PARTIAL_FAILURES) &&
        drifted(`${PARTIAL_FAILURES} is off, so messages that fail are deleted.`),
      !properties.FilterCriteria &&
        Boolean(live.FilterCriteria?.Filters?.length) &&
        drifted('It has been given a filter, so messages that do not match are deleted.'),
    ]);
  });
}

export async function checkSchedules({ deployed, calls }: Examination): Promise<Diagnosis[]> {
  const { events } = calls.services;
  const schedules = (await deployed.resources<ScheduleProperties>('AWS::Events::Rule'))
    .filter(({ properties }) => properties.ScheduleExpression)
    .map((schedule) => ({ ...schedule, name: nameIn(schedule.name) }));

  return calls.each(schedules, async ({ name, created, properties, nameOf }) => {
    if (!created) return [NOT_CREATED];
    const { State, ScheduleExpression: rate } = await events.describeRule({ Name: name });
    // A rule has at most five targets, so there is one page.
    const { Targets = [] } = await events.listTargetsByRule({ Rule: name });
    return faultsOr(AS_DEPLOYED, [
      State === 'DISABLED' &&
        (properties.State === State
          ? DEPLOYED_DISABLED
          : problem('It is disabled.', `Run \`aws events enable-rule --name ${name}\`.`)),
      rate !== properties.ScheduleExpression &&
        drifted(`It runs at ${rate}, and was deployed at ${properties.ScheduleExpression}.`),
      ...(properties.Targets ?? []).map(({ Id, Arn, Input }) => {
        const target = nameOf(Arn);
        const live = Targets.find((other) => other.Id === Id && isAsDeclared(other.Input, Input));
        const isIntact = live && (!target || nameIn(live.Arn ?? '') === nameIn(target));
        return !isIntact && drifted(`It does not invoke ${target ?? Id} as deployed.`);
      }),
    ]);
  });
}

/** Whether a service's text is the template's. GetTemplate gives `?` for each character outside ASCII. */
function isAsDeclared(live: string | undefined, declared: string | undefined): boolean {
  return live === declared || live?.replace(/\P{ASCII}/gu, '?') === declared;
}

function sendsTo({ sqs }: Action = {}, queue: string): boolean {
  return sqs?.queueUrl?.endsWith(`/${queue}`) === true && !sqs.useBase64;
}

function remarkOnState(uuid: string, state = 'unknown'): Remark {
  if (['Creating', 'Enabling', 'Updating'].includes(state))
    return warning(`Its state is ${state}.`, 'Run this again in a minute.');
  return problem(
    `Its state is ${state}, so nothing reads the queue.`,
    `Run \`aws lambda update-event-source-mapping --uuid ${uuid} --enabled\`.`,
  );
}
