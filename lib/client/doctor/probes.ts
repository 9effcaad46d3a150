import { randomUUID } from 'node:crypto';
import { Broker } from '../../aws/broker.js';
import type { Config } from '../../config/config.js';
import { PROBE_LEVEL, PROBE_VERSION, probePayload, type Receipt } from '../../model/probe.js';
import { stamp } from '../../formats/encodings.js';
import { envelopeFormat } from '../../formats/index.js';
import { storeWindowSeconds } from '../../store/lake/pace.js';
import { queues } from '../../names.js';
import { SECOND } from '../../time.js';
import { isSettled, type Deployed } from './deployed.js';
import {
  about,
  calling,
  problem,
  remarkOn,
  unchecked,
  type Diagnosis,
  type Remark,
} from './diagnosis.js';
import type { Examination } from './examination.js';
import { Receipts } from './receipts.js';
import { hasEnded, hopsMade, remarkOnTrip, routesOf, type Route } from './routes.js';

/** Lambda can stretch the batch window of a quiet queue to this many seconds. */
const QUIET_WINDOW = 20;

/** Seconds for a function to start and to answer. */
const ANSWER = 25;

/** The receipts of each probe that was sent, by its route. */
type Trips = Map<Route, readonly Receipt[]>;

/** Enough for a route's hops. Two of its queues gather batches, neither for longer than the store's. */
export function usualWaitSeconds(config: Config): number {
  return 2 * (Math.max(storeWindowSeconds(config.weir), QUIET_WINDOW) + ANSWER) + ANSWER;
}

/**
 * Sends a probe along each route, and says how far it got. A probe that has not reached its first
 * function by half time is followed by one put straight on that function's queue, which tells a
 * fault of the rule from one of the function.
 */
export async function checkProbes(
  { stack, deployed, deadline }: Examination,
  waitSeconds: number,
): Promise<Diagnosis[]> {
  const { name, deployment } = stack.config.weir;
  const obstacle = whyNoProbe(deployed);
  if (obstacle) return about(name, [obstacle]);

  const receipts = new Receipts(stack);
  // No probe is sent whose receipts could not be read.
  try {
    await receipts.read(0);
  } catch (error) {
    return about(queues.shared(name, 'receipts'), [remarkOn(error)]);
  }

  const broker = new Broker(stack);
  const published: Trips = new Map();
  const queued: Trips = new Map();

  async function publish(route: Route): Promise<Remark[]> {
    const id = randomUUID();
    await calling('iot:Publish', broker.publish(topicOf(route), probePayload(id)));
    published.set(route, receipts.expect(id));
    return [];
  }

  async function enqueue(route: Route): Promise<Remark[]> {
    const id = randomUUID();
    const message = { queue: route.hops[0].queue, body: envelopeOf(route, id) };
    await calling('sqs:SendMessage', stack.queues.sendAll([message]));
    queued.set(route, receipts.expect(id));
    return [];
  }

  const allEnded = (): boolean =>
    [...published, ...queued].every(([route, own]) => hasEnded(route, own));
  const gatherForHalf = (): Promise<void> =>
    receipts.gather(Date.now() + (waitSeconds * SECOND) / 2, allEnded);

  const routes = routesOf(stack.config.weir);
  const unsent = await deadline.each(routes, deployment.iotRules ? publish : enqueue);
  await gatherForHalf();
  const silent = [...published].filter(([route, own]) => hopsMade(route, own) === 0);
  const unfollowed = await deadline.each(
    silent.map(([route]) => route),
    enqueue,
  );
  await gatherForHalf();

  const outcomes = routes.flatMap((route) =>
    about(route.name, remarksOn(route, published.get(route), queued.get(route))),
  );
  return [...unsent, ...outcomes, ...unfollowed];
}

function whyNoProbe(deployed: Deployed): Remark | undefined {
  const { probeVersion = 0 } = deployed;
  if (probeVersion !== PROBE_VERSION) {
    const isOlder = probeVersion < PROBE_VERSION;
    return unchecked(
      `None was sent: ${isOlder ? 'an earlier' : 'a later'} release deployed this stack, and its gates would take a probe for data.`,
      isOlder ? 'Deploy the stack with this release.' : 'Upgrade weir-iot.',
    );
  }
  if (isSettled(deployed)) return undefined;
  return unchecked(
    'None was sent: the last deployment has not ended, and a function of another release could take a probe for data.',
    'Run this again when it has.',
  );
}

function remarksOn(
  route: Route,
  published: readonly Receipt[] | undefined,
  queued: readonly Receipt[] | undefined,
): Remark[] {
  if (published && hopsMade(route, published) > 0) {
    return [remarkOnTrip(route, published, 'IoT Core')];
  }
  const [{ queue, reader }] = route.hops;
  if (!queued) {
    const detail = `It stopped between IoT Core and the ${reader} function.`;
    const advice = `Check the rule ${route.rule.name}, the mapping of ${queue}, and the function's log.`;
    return published ? [problem(detail, advice)] : [];
  }
  const onward = remarkOnTrip(route, queued, 'its queue');
  if (!published || hopsMade(route, queued) === 0) return [onward];
  const atRule = problem(
    `It stopped at the rule ${route.rule.name}: one put straight on ${queue} did arrive.`,
    'If the rule is in order, check that its role may send to the queue, and any deployment.iotEndpoint.',
  );
  // That one was sent at half time, so it may simply not have had time for its further hops.
  return hasEnded(route, queued) && onward.status !== 'ok' ? [atRule, onward] : [atRule];
}

/** The only wildcard in the filter of a rule for Weir's own topics is its last level. */
function topicOf({ rule }: Route): string {
  return rule.filter.replace(/\+$/, PROBE_LEVEL);
}

function envelopeOf(route: Route, id: string): object {
  const { kind, partition, deviceType } = route.rule;
  return stamp(envelopeFormat, {
    ...{ kind, partition, deviceType, id },
    topic: topicOf(route),
    receivedAt: Date.now(),
    payload: Buffer.from(probePayload(id)).toString('base64'),
  });
}
