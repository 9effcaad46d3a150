import {
  CloudWatchClient,
  paginateDescribeAlarms,
  type MetricAlarm,
} from '@aws-sdk/client-cloudwatch';
import { GetTopicAttributesCommand, SNSClient } from '@aws-sdk/client-sns';
import { chunks } from '../../collections.js';
import { nameIn } from '../../names.js';
import { NOT_CREATED } from './deployed.js';
import {
  about,
  calling,
  faultsOr,
  MISSING,
  ok,
  problem,
  RESTORE,
  warning,
  type Diagnosis,
  type Remark,
} from './diagnosis.js';
import type { Examination } from './examination.js';

/** The most that DescribeAlarms takes. */
const NAMES_IN_A_CALL = 100;

export interface DeployedAlarm {
  readonly name: string;
  readonly created: boolean;
  /** Whether it was deployed with an action. */
  readonly notifies: boolean;
  /** As CloudWatch has it now. Absent if it has none of that name. */
  readonly live?: MetricAlarm;
}

/** The alarms in the stack's templates, whichever release and settings made them. */
export async function readAlarms(examination: Examination): Promise<DeployedAlarm[]> {
  const { deployed, deadline, sdk } = examination;
  const client = new CloudWatchClient(sdk);
  const declared = await deployed.resources<{ AlarmActions?: unknown }>('AWS::CloudWatch::Alarm');
  const names = declared.filter(({ created }) => created).map(({ name }) => name);
  const live = new Map<string | undefined, MetricAlarm>();
  for (const AlarmNames of chunks(names, NAMES_IN_A_CALL)) {
    const alarms = await deadline.list(
      'cloudwatch:DescribeAlarms',
      paginateDescribeAlarms({ client }, { AlarmNames }),
      (page) => page.MetricAlarms,
    );
    for (const alarm of alarms) live.set(alarm.AlarmName, alarm);
  }
  return declared.map(({ name, created, properties }) => ({
    name,
    created,
    notifies: properties.AlarmActions !== undefined,
    live: live.get(name),
  }));
}

/** Whether each alarm exists, is quiet, and would tell someone if it were not. */
export async function checkAlarms(
  examination: Examination,
  alarms: readonly DeployedAlarm[],
): Promise<Diagnosis[]> {
  if (alarms.length === 0) {
    return about(examination.stack.config.weir.name, [
      warning(
        'It has no alarms, so nobody hears of a failure.',
        'On AWS, turn deployment.alarms on.',
      ),
    ]);
  }
  return [
    ...alarms.flatMap((alarm) => about(alarm.name, remarksOn(alarm))),
    ...(await checkTopics(examination, alarms)),
  ];
}

/** Whether the topics that the alarms notify have subscribers. By default Weir's has none. */
function checkTopics(
  { deadline, sdk }: Examination,
  alarms: readonly DeployedAlarm[],
): Promise<Diagnosis[]> {
  const client = new SNSClient(sdk);
  const actions = new Set(alarms.flatMap(({ live }) => live?.AlarmActions ?? []));
  const topics = [...actions]
    .filter((arn) => arn.split(':')[2] === 'sns')
    .map((TopicArn) => ({ name: nameIn(TopicArn), TopicArn }));

  return deadline.each(topics, async ({ TopicArn }) => {
    const { Attributes = {} } = await calling(
      'sns:GetTopicAttributes',
      client.send(new GetTopicAttributesCommand({ TopicArn })),
    );
    if (Number(Attributes.SubscriptionsConfirmed) > 0) return [ok('The topic has a subscriber.')];
    return [
      warning(
        'Nobody hears of the alarms: their topic has no confirmed subscription.',
        Number(Attributes.SubscriptionsPending) > 0
          ? 'Follow the link in the mail from AWS Notifications.'
          : `Set deployment.alarmEmail, or subscribe to ${TopicArn}.`,
      ),
    ];
  });
}

function remarksOn({ name, created, notifies, live }: DeployedAlarm): Remark[] {
  if (!live) return [created ? MISSING : NOT_CREATED];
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
    notifies && !live.AlarmActions?.length && problem('It has lost its actions.', RESTORE),
  ]);
}
