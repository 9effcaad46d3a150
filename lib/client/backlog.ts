import pMap from 'p-map';
import type { Stack } from '../store/stack.js';
import { sum } from '../maths/numbers.js';
import { DUE_NOW } from '../store/shards/checkpoint.js';
import { queues } from '../names.js';

/** Messages that wait or are being worked on. SQS gives these as estimates. */
export interface Backlog {
  /** Those still to be judged, in an inbox or in a shard's queue. */
  readonly inbox: number;
  readonly store: number;
  readonly facts: number;
  readonly deadLetters: number;
}

export async function backlog(stack: Stack): Promise<Backlog> {
  const { partitions, weir } = stack.config;
  const total = async (names: string[]): Promise<number> =>
    sum(await pMap(names, (queue) => stack.queues.depth(queue), { concurrency: 16 }));
  const each = (queue: typeof queues.inbox): string[] =>
    partitions.map((partition) => queue(weir.name, partition.name));
  // In the order that readings flow, so that one on its way is not missed between two queues.
  return {
    inbox: (await total(each(queues.inbox))) + (await total(each(queues.shards))),
    store: await total(each(queues.store)),
    facts: await total([queues.shared(weir.name, 'facts'), queues.shared(weir.name, 'overflow')]),
    deadLetters: await total([queues.shared(weir.name, 'dead-letters')]),
  };
}

/** Whether every reading sent before `since` has been stored, refused or held, and shows in `status`. */
export async function hasSettled(stack: Stack, since: number): Promise<boolean> {
  const head = await stack.snapshots.head();
  if ((head.exchangedAt ?? 0) < since) return false;
  const { inbox } = await backlog(stack);
  if (
    inbox > 0 ||
    (head.model && (await stack.shards.list()).some(({ dueAt }) => dueAt <= DUE_NOW))
  )
    return false;
  return (await backlog(stack)).store === 0 && (await stack.deltas.isEmpty());
}
