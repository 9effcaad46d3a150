/** Whether each alarm exists, is quiet, and would tell someone if it were not. */
import type { MetricAlarm } from '@aws-sdk/client-cloudwatch';
import { chunks } from '../../collections.js';
import { nameIn } from '../../names.js';
import type { Examination } from './deployed.js';
import { about, drifted, faultsOr, MISSING, NOT_CREATED, ok, problem } from './diagnosis.js';
import { warning, type Diagnosis, type Remark } from './diagnosis.js';

/** The most that DescribeAlarms takes. */
const NAMES_IN_A_CALL = 100;

export interface DeployedAlarm {
  readonly name: string;
  readonly created: boolean;
  readonly properties: { AlarmActions?: unknown };
  /** As CloudWatch has it now. Absent if it has none of that name. */
  readonly live?: MetricAlarm;
}

/** The alarms in the stack's templates, whichever release and settings made them. */
export async function readAlarms({ deployed, calls }: Examination): Promise<DeployedAlarm[]> {
  const declared = await deployed.resources<object>('AWS::CloudWatch::Alarm');
  const names = declared.filter(({ created }) => created).map(({ name }) => name);
  const live = new Map<string | undefined, MetricAlarm>();
  for (const AlarmNames of chunks(names, NAMES_IN_A_CALL)) {
    for await (const page of calls.services.cloudwatch.paginateDescribeAlarms({ AlarmNames }))
      for (const alarm of page.MetricAlarms ?? []) live.set(alarm.AlarmName, alarm);
  }
  return declared.map((alarm) => ({ ...alarm, live: live.get(alarm.name) }));
}

export async function checkAlarms(
  { stack, calls }: Examination,
  alarms: readonly DeployedAlarm[],
): Promise<Diagnosis[]> {
  if (alarms.length === 0) {
    const detail = 'It has no alarms, so nobody hears of a failure.';
    return about(stack.config.weir.name, [warning(detail, 'On AWS, turn deployment.alarms on.')]);
  }
  const topics = [...new Set(alarms.flatMap(({ live }) => live?.AlarmActions ?? []))]
    .filter((arn) => arn.split(':')[2] === 'sns')
    .map((TopicArn) => ({ name: nameIn(TopicArn), TopicArn }));
  // By default Weir's topic has no subscriber.
  const ofTopics = await calls.each(topics, async ({ TopicArn }) => {
    const { Attributes = {} } = await calls.services.sns.getTopicAttributes({ TopicArn });
    if (Number(Attributes.SubscriptionsConfirmed) > 0) return [ok('The topic has a subscriber.')];
    const advice =
      Number(Attributes.SubscriptionsPending) > 0
        ? 'Follow the link in the mail from AWS Notifications.'
        : `Set deployment.alarmEmail, or subscribe to ${TopicArn}.`;
    return [
      warning('Nobody hears of the alarms: their topic has no confirmed subscription.', advice),
    ];
  });
  return [...alarms.flatMap((alarm) => about(alarm.name, remarksOn(alarm))), ...ofTopics];
}

function remarksOn({ name, created, properties, live }: DeployedAlarm): Remark[] {
  if (!live) return [created ? MISSING : NOT_CREATED];
  const notifies = properties.AlarmActions !== undefined;
  return faultsOr('Its state is OK.', [
    live.StateValue === 'ALARM' &&
      problem(
        `It is in alarm. ${live.StateReason ?? ''}`.trim(),
        live.AlarmDescription ?? 'Look at its metrics in CloudWatch.',
      ),
    live.StateValue === 'INSUFFICIENT_DATA' &&
      warning('It has too little data to have a state.', 'If it is new, run this again later.'),
    notifies &&
      live.ActionsEnabled === false &&
      problem(
        'Its actions are disabled, so nobody hears of it.',
        `Run \`aws cloudwatch enable-alarm-actions --alarm-names ${name}\`.`,
      ),
    notifies && !live.AlarmActions?.length && drifted('It has lost its actions.'),
  ]);
}
