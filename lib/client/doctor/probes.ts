/** Sends a probe along each way through a stack, and says how far it got. */
import { randomUUID } from 'node:crypto';
import { Broker } from '../../aws/broker.js';
import { partitionRules, queueOfRule, sharedRule, type Rule } from '../../aws/rules.js';
import type { WeirConfig } from '../../config/config.js';
import { PROBE_LEVEL, PROBE_VERSION, probePayload, type Receipt } from '../../model/probe.js';
import { queues } from '../../names.js';
import { storeWindowSeconds } from '../../store/lake/pace.js';
import { SECOND } from '../../time.js';
import { envelopeOf } from '../messages.js';
import type { Examination } from './deployed.js';
import { about, calling, ok, problem, remarkOn, unchecked } from './diagnosis.js';
import type { Diagnosis, Remark } from './diagnosis.js';
import { Receipts } from './receipts.js';

/** Lambda can stretch the batch window of a quiet queue to this many seconds. */
const QUIET_WINDOW = 20;

/** Seconds for a function to start and to answer. */
const ANSWER = 25;

interface Route {
  readonly name: string;
  /** The rule by which it starts, if the stack has rules. */
  readonly rule: Rule;
  /** Each queue on the way, and the function that reads it. */
  readonly hops: readonly { readonly queue: string; readonly reader: string }[];
  /** The receipts of the probe that was published, and of one that was put straight on the first queue. */
  published?: readonly Receipt[];
  queued?: readonly Receipt[];
}

/** Enough for a route's hops. Two of its queues gather batches, neither for longer than the store's. */
export function usualWaitSeconds(weir: WeirConfig): number {
  return 2 * (Math.max(storeWindowSeconds(weir), QUIET_WINDOW) + ANSWER) + ANSWER;
}

/**
 * A probe that has not reached its first function by half time is followed by one put straight on
 * that function's queue, which tells a fault of the rule from one of the function.
 */
export async function checkProbes(
  { stack, deployed, calls }: Examination,
  waitSeconds: number,
): Promise<Diagnosis[]> {
  const { weir } = stack.config;
  const obstacle = whyNoProbe(deployed);
  if (obstacle) return about(weir.name, [obstacle]);

  const receipts = new Receipts(stack);
  // No probe is sent whose receipts could not be read.
  const failure = await receipts.read(0).then(() => undefined, remarkOn);
  if (failure) return about(queues.shared(weir.name, 'receipts'), [failure]);

  const broker = new Broker(stack);
  const send = (some: Route[], how: 'published' | 'queued'): Promise<Diagnosis[]> =>
    calls.each(some, async (route) => {
      const id = randomUUID();
      // The only wildcard in the filter of a rule for Weir's own topics is its last level.
      const topic = route.rule.filter.replace(/\+$/, PROBE_LEVEL);
      if (how === 'published')
        await calling('iot:Publish', broker.publish(topic, probePayload(id)));
      else {
        const body = envelopeOf(route.rule, topic, probePayload(id));
        await calling('sqs:SendMessage', stack.queues.sendAll([{ ...route.hops[0], body }]));
      }
      route[how] = receipts.expect(id);
      return [];
    });

  const routes = routesOf(weir);
  const gatherForHalf = (): Promise<void> =>
    receipts.gather(Date.now() + (waitSeconds * SECOND) / 2, () =>
      routes.every((route) => hasEnded(route, route.published) && hasEnded(route, route.queued)),
    );
  const unsent = await send(routes, weir.deployment.iotRules ? 'published' : 'queued');
  await gatherForHalf();
  const silent = routes.filter(
    (route) => route.published && hopsMade(route, route.published) === 0,
  );
  const unfollowed = await send(silent, 'queued');
  await gatherForHalf();
  return [
    ...unsent,
    ...routes.flatMap((route) => about(route.name, remarksOn(route))),
    ...unfollowed,
  ];
}

function whyNoProbe({ probeVersion, status }: Examination['deployed']): Remark | undefined {
  if (probeVersion !== PROBE_VERSION) {
    const isOlder = probeVersion < PROBE_VERSION;
    return unchecked(
      `None was sent: ${isOlder ? 'an earlier' : 'a later'} release deployed this stack, and its gates would take a probe for data.`,
      isOlder ? 'Deploy the stack with this release.' : 'Upgrade weir-iot.',
    );
  }
  if (status.endsWith('_COMPLETE')) return undefined;
  return unchecked(
    'None was sent: the last deployment has not ended, and a function of another release could take a probe for data.',
    'Run this again when it has.',
  );
}

/** One through each partition of each device type, one for facts, and one for subscriptions. */
function routesOf({ name, deviceTypes }: WeirConfig): Route[] {
  const route = (label: string, rule: Rule, reader: string, ...onward: Route['hops']): Route => ({
    name: label,
    rule,
    hops: [{ queue: queueOfRule(name, rule), reader }, ...onward],
  });
  const deliver = { queue: queues.shared(name, 'deliveries'), reader: 'deliver' };
  return [
    ...deviceTypes.flatMap(({ type, partitions }) =>
      partitions.map((partition) => {
        const [rule] = partitionRules(name, partition, type);
        const gate = { queue: queues.shards(name, partition.name), reader: 'gate' };
        const store = { queue: queues.store(name, partition.name), reader: 'store' };
        return route(`${type}/${partition.name}`, rule, 'sort', gate, store);
      }),
    ),
    route('facts', sharedRule(name, 'facts'), 'summarise', deliver),
    route('subscriptions', sharedRule(name, 'subscribe'), 'subscribe'),
  ];
}

/** Receipts come in any order, and one can be lost. */
function hopsMade({ hops }: Route, receipts: readonly Receipt[]): number {
  return 1 + hops.findLastIndex((hop) => receipts.some(({ queue }) => queue === hop.queue));
}

/** Whether a probe will go no further, or was never sent. */
function hasEnded({ hops }: Route, receipts?: readonly Receipt[]): boolean {
  if (!receipts || receipts.some(({ error }) => error !== undefined)) return true;
  return hops.every((hop) => receipts.some(({ queue }) => queue === hop.queue));
}

function remarksOn(route: Route): Remark[] {
  const { rule, hops, published, queued } = route;
  if (published && hopsMade(route, published) > 0)
    return [remarkOnTrip(route, published, 'IoT Core')];
  const [{ queue, reader }] = hops;
  if (!queued) {
    const detail = `It stopped between IoT Core and the ${reader} function.`;
    const advice = `Check the rule ${rule.name}, the mapping of ${queue}, and the function's log.`;
    return published ? [problem(detail, advice)] : [];
  }
  const onward = remarkOnTrip(route, queued, 'its queue');
  if (!published || hopsMade(route, queued) === 0) return [onward];
  const atRule = problem(
    `It stopped at the rule ${rule.name}: one put straight on ${queue} did arrive.`,
    'If the rule is in order, check that its role may send to the queue, and any deployment.iotEndpoint.',
  );
  // That one was sent at half time, so it may simply not have had time for its further hops.
  return hasEnded(route, queued) && onward.status !== 'ok' ? [atRule, onward] : [atRule];
}

/** How a probe fared, once it was on its first queue. @param start Where it was sent. */
function remarkOnTrip(route: Route, receipts: readonly Receipt[], start: string): Remark {
  for (const { queue, reader } of route.hops) {
    const error = receipts.find((receipt) => receipt.queue === queue)?.error;
    const advice = "Check that the table or queue exists, and that the function's role may use it.";
    if (error) return problem(`It stopped at the ${reader} function. ${error}`, advice);
  }
  const stuck = route.hops.at(hopsMade(route, receipts));
  const readers = new Intl.ListFormat('en-GB').format(route.hops.map(({ reader }) => reader));
  if (!stuck) return ok(`It went from ${start} through ${readers}.`);
  return problem(
    `It stopped at the queue ${stuck.queue}: the ${stuck.reader} function did not answer in time.`,
    "If the queue's mapping is in order, read the function's log. If `weir status` shows a backlog, give a longer --wait.",
  );
}
