/**
 * Passes on to later invocations the tasks that one has no time for. A window knows which events
 * it has counted, so a task may be passed on twice, or half done.
 */
import type { Outgoing } from '../../aws/queues.js';
import { LAMBDA, SQS } from '../../aws/service-limits.js';
import { chunksBySize, groupBy } from '../../collections.js';
import type { OverflowMessage } from '../../summaries/messages.js';
import { messageJson, stamp } from '../../formats/encodings.js';
import { overflowFormat } from '../../formats/index.js';
import { queues } from '../../names.js';
import type { QueuedMessage } from '../batch.js';
import { bySubscriber, effortOf, type EntityEvents, type WindowTask } from './tasks.js';

/** Work is passed on no more often than this, which is well short of what Lambda takes for a loop. */
export const MAX_HOPS = LAMBDA.recursionDepth / 2;

/** Of a message's events and entities. The rest of what SQS allows is for its subscriptions' ids. */
const MESSAGE_BYTES = SQS.messageBytes / 4;

/** The effort in one message. It halves with each hop, from 128 to a single task at the last. */
function effortAt(hops: number): number {
  return 2 ** (MAX_HOPS - hops);
}

/** The messages that pass `tasks` on, each with those to retry if it cannot be sent. */
export function overflowMessages(
  name: string,
  tasks: readonly WindowTask[],
  hops: number,
): (Outgoing & { readonly sources: QueuedMessage[] })[] {
  return [...bySubscriber(tasks)].flatMap(([subscriber, own]) =>
    pack(own, effortAt(hops)).map((part) => {
      const entities = [...new Set(part.map(({ about }) => about))];
      return {
        queue: queues.shared(name, 'overflow'),
        tenant: subscriber,
        sources: entities.flatMap(({ messages }) => [...messages]),
        body: stamp(overflowFormat, {
          kind: 'overflow',
          hops,
          subscriber,
          subscriptions: [...new Set(part.map(({ subscription }) => subscription.id))],
          entities: [...new Set(entities.map(({ entity }) => entity))],
          events: [...new Set(entities.flatMap(({ events }) => events))],
        }),
      };
    }),
  );
}

/** Whether a task that a message's events lead to is one that the message asks for. */
export function asksFor(message: OverflowMessage, { subscription, about }: WindowTask): boolean {
  return (
    subscription.subscriber === message.subscriber &&
    message.subscriptions.includes(subscription.id) &&
    message.entities.includes(about.entity)
  );
}

/** Cuts one subscriber's tasks into parts that each fit a message and `maxEffort`. */
function pack(tasks: readonly WindowTask[], maxEffort: number): WindowTask[][] {
  const parts: WindowTask[][] = [];
  let [effort, bytes] = [Infinity, 0];
  for (const [whole, same] of groupBy(tasks, ({ about }) => about)) {
    for (const about of slices(whole)) {
      const size = sizeOf([about.entity, about.events]);
      bytes += size;
      for (const { subscription } of same) {
        const task = { subscription, about };
        effort += effortOf(task);
        if (effort > maxEffort || (bytes > MESSAGE_BYTES && bytes > size)) {
          parts.push([]);
          [effort, bytes] = [effortOf(task), size];
        }
        parts[parts.length - 1].push(task);
      }
    }
  }
  return parts;
}

/** An entity's events, in runs that each fit a message. */
function slices(about: EntityEvents): EntityEvents[] {
  const runs = chunksBySize(about.events, sizeOf, { bytes: MESSAGE_BYTES });
  return runs.map((events) => ({ ...about, events }));
}

function sizeOf(value: object): number {
  return Buffer.byteLength(messageJson(value));
}
