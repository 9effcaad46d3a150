/** The ways that probes take through a stack, and what their receipts say of each. */
import { partitionRules, queueOfRule, sharedRule, type Rule } from '../../aws/rules.js';
import type { WeirConfig } from '../../config/config.js';
import type { Receipt } from '../../model/probe.js';
import { queues } from '../../names.js';
import { ok, problem, type Remark } from './diagnosis.js';

/** A queue, and the function that reads it. */
interface Hop {
  readonly queue: string;
  readonly reader: string;
}

export interface Route {
  readonly name: string;
  /** The rule by which it starts, if the stack has rules. */
  readonly rule: Rule;
  readonly hops: readonly Hop[];
}

/** One through each partition of each device type, one for facts, and one for subscriptions. */
export function routesOf({ name, deviceTypes }: WeirConfig): Route[] {
  const route = (label: string, rule: Rule, reader: string, ...onward: Hop[]): Route => ({
    name: label,
    rule,
    hops: [{ queue: queueOfRule(name, rule), reader }, ...onward],
  });
  return [
    ...deviceTypes.flatMap(({ type, partitions }) =>
      partitions.map((partition) =>
        route(
          `${type}/${partition.name}`,
          partitionRules(name, partition, type)[0],
          'sort',
          { queue: queues.shards(name, partition.name), reader: 'gate' },
          { queue: queues.store(name, partition.name), reader: 'store' },
        ),
      ),
    ),
    route('facts', sharedRule(name, 'facts'), 'summarise', {
      queue: queues.shared(name, 'deliveries'),
      reader: 'deliver',
    }),
    route('subscriptions', sharedRule(name, 'subscribe'), 'subscribe'),
  ];
}

/** How many of its hops a probe has made. Receipts come in any order, and one can be lost. */
export function hopsMade({ hops }: Route, receipts: readonly Receipt[]): number {
  return 1 + hops.findLastIndex(({ queue }) => receipts.some((own) => own.queue === queue));
}

/** Whether a probe will go no further. */
export function hasEnded({ hops }: Route, receipts: readonly Receipt[]): boolean {
  return (
    receipts.some(({ error }) => error !== undefined) ||
    hops.every(({ queue }) => receipts.some((own) => own.queue === queue))
  );
}

/** How a probe fared, once it was on its first queue. @param start Where it was sent. */
export function remarkOnTrip(route: Route, receipts: readonly Receipt[], start: string): Remark {
  for (const { queue, reader } of route.hops) {
    const error = receipts.find((own) => own.queue === queue && own.error)?.error;
    if (error === undefined) continue;
    return problem(
      `It stopped at the ${reader} function. ${error}`,
      "Check that the table or queue exists, and that the function's role may use it.",
    );
  }
  const stuck = route.hops.at(hopsMade(route, receipts));
  if (!stuck) {
    return ok(
      `It went from ${start} through ${new Intl.ListFormat('en-GB').format(route.hops.map((h) => h.reader))}.`,
    );
  }
  return problem(
    `It stopped at the queue ${stuck.queue}: the ${stuck.reader} function did not answer in time.`,
    "If the queue's mapping is in order, read the function's log. If `weir status` shows a backlog, give a longer --wait.",
  );
}
