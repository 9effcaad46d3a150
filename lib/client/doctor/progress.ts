/** Whether the last deployment, the exchanges and the messages have come to a good end. */
import { count } from '../../model/wording.js';
import { queues } from '../../names.js';
import { typeStacks } from '../../store/stack.js';
import { iso, MINUTE } from '../../time.js';
import type { Examination } from './deployed.js';
import { calling, ok, problem, unchecked, warning } from './diagnosis.js';
import type { Diagnosis, Remark } from './diagnosis.js';

/** The exchange is late after this many of its periods. One can be missed, and a run takes time. */
const PERIODS_UNTIL_LATE = 3;

/** @param status CloudFormation's. */
export function remarkOnDeployment(status: string): Remark {
  const detail = `Its status is ${status}.`;
  const events = "Read the stack's events in CloudFormation, mend the cause, and deploy again.";
  if (status.endsWith('_IN_PROGRESS'))
    return warning(detail, 'Run this again when the deployment has ended.');
  if (!status.endsWith('_COMPLETE')) return problem(detail, events);
  return status.includes('ROLLBACK') ? warning(detail, events) : ok(detail);
}

/** Whether each device type's exchange has really run, which an enabled schedule does not prove. */
export function checkExchanges({ stack, deployed, calls }: Examination): Promise<Diagnosis[]> {
  const minutes = PERIODS_UNTIL_LATE * stack.config.weir.deployment.exchangeMinutes;
  const isRecent = (time: number): boolean => Date.now() - time <= minutes * MINUTE;
  const types = typeStacks(stack).map(({ config, snapshots }) => ({
    name: config.type,
    snapshots,
  }));

  return calls.each(types, async ({ snapshots }) => {
    const { exchangedAt } = await calling('dynamodb:GetItem', snapshots.head());
    if (exchangedAt !== undefined && isRecent(exchangedAt))
      return [ok(`It has run in the last ${minutes} minutes.`)];
    if (exchangedAt === undefined && isRecent(deployed.changedAt))
      return [unchecked('It has not had time to run.', `Run this again in ${minutes} minutes.`)];
    const last = exchangedAt === undefined ? 'has never run' : `last ran at ${iso(exchangedAt)}`;
    const advice = "If its schedule is in order, read the exchange function's log.";
    return [problem(`It ${last}, so nothing is learned and no incident is reported.`, advice)];
  });
}

export function checkDeadLetters({ stack, calls }: Examination): Promise<Diagnosis[]> {
  const name = queues.shared(stack.config.weir.name, 'dead-letters');
  return calls.each([{ name }], async () => {
    const depth = await calling('sqs:GetQueueAttributes', stack.queues.depth(name));
    if (depth === 0) return [ok('It is empty.')];
    const advice =
      "Mend the cause, which the functions' log gives. Then run `weir redrive`, before they expire.";
    return [problem(`Messages that Weir gave up on: ${count(depth)}.`, advice)];
  });
}
