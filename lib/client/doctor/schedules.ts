import {
  DescribeRuleCommand,
  EventBridgeClient,
  ListTargetsByRuleCommand,
} from '@aws-sdk/client-eventbridge';
import { typeStacks } from '../../store/stack.js';
import { nameIn } from '../../names.js';
import { iso, MINUTE } from '../../time.js';
import { DEPLOYED_DISABLED, isAsDeclared, NOT_CREATED } from './deployed.js';
import { calling, faultsOr, ok, problem, RESTORE, unchecked, type Diagnosis } from './diagnosis.js';
import type { Examination } from './examination.js';

interface ScheduleProperties {
  ScheduleExpression?: string;
  State?: string;
  Targets?: { Id: string; Arn: unknown; Input?: string }[];
}

/** The exchange is late after this many of its periods. One can be missed, and a run takes time. */
const PERIODS_UNTIL_LATE = 3;

/** Whether each schedule is enabled, and invokes what it was deployed to. */
export async function checkSchedules(examination: Examination): Promise<Diagnosis[]> {
  const { deployed, deadline, sdk } = examination;
  const client = new EventBridgeClient(sdk);
  const rules = await deployed.resources<ScheduleProperties>('AWS::Events::Rule');
  const schedules = rules
    .filter(({ properties }) => properties.ScheduleExpression)
    .map((own) => ({ ...own, name: nameIn(own.name) }));

  return deadline.each(schedules, async (own) => {
    if (!own.created) return [NOT_CREATED];
    const { name, properties } = own;
    const { State, ScheduleExpression: rate } = await calling(
      'events:DescribeRule',
      client.send(new DescribeRuleCommand({ Name: name })),
    );
    // A rule has at most five targets, so there is one page.
    const { Targets = [] } = await calling(
      'events:ListTargetsByRule',
      client.send(new ListTargetsByRuleCommand({ Rule: name })),
    );
    const lost = (properties.Targets ?? []).flatMap(({ Id, Arn, Input }) => {
      const target = own.nameOf(Arn);
      const found = Targets.find((other) => other.Id === Id && isAsDeclared(other.Input, Input));
      const isIntact = found && (!target || nameIn(found.Arn ?? '') === nameIn(target));
      return isIntact ? [] : (target ?? Id);
    });
    return faultsOr('Enabled, and as deployed.', [
      State === 'DISABLED' &&
        (properties.State === State
          ? DEPLOYED_DISABLED
          : problem('It is disabled.', `Run \`aws events enable-rule --name ${name}\`.`)),
      rate !== properties.ScheduleExpression &&
        problem(
          `It runs at ${rate}, and was deployed at ${properties.ScheduleExpression}.`,
          RESTORE,
        ),
      ...lost.map((target) => problem(`It does not invoke ${target} as deployed.`, RESTORE)),
    ]);
  });
}

/** Whether each device type's exchange has really run, which an enabled schedule does not prove. */
export function checkExchanges({ stack, deployed, deadline }: Examination): Promise<Diagnosis[]> {
  const minutes = PERIODS_UNTIL_LATE * stack.config.weir.deployment.exchangeMinutes;
  const isRecent = (time: number): boolean => Date.now() - time <= minutes * MINUTE;
  const types = typeStacks(stack).map((view) => ({ name: view.config.type, view }));

  return deadline.each(types, async ({ view }) => {
    const { exchangedAt } = await calling('dynamodb:GetItem', view.snapshots.head());
    if (exchangedAt !== undefined && isRecent(exchangedAt)) {
      return [ok(`It has run in the last ${minutes} minutes.`)];
    }
    if (exchangedAt === undefined && isRecent(deployed.changedAt)) {
      return [unchecked('It has not had time to run.', `Run this again in ${minutes} minutes.`)];
    }
    const last = exchangedAt === undefined ? 'has never run' : `last ran at ${iso(exchangedAt)}`;
    return [
      problem(
        `It ${last}, so nothing is learned and no incident is reported.`,
        "If its schedule is in order, read the exchange function's log.",
      ),
    ];
  });
}
