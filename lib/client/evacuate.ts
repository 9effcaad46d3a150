/** Empties the queues of a partition that a deployment removes, before they are deleted. */
import { QueueDoesNotExist, type Message } from '@aws-sdk/client-sqs';
import type { Stack } from '../store/stack.js';
import { range } from '../collections.js';
import { WeirError } from '../errors.js';
import { parseObject } from '../formats/encodings.js';
import { queues } from '../names.js';
import type { Outgoing } from '../aws/queues.js';
import { SECOND } from '../time.js';
import { addressedToOrigin, moveBatch } from './redrive.js';

/** How many batches of one queue are moved at a time. */
const READERS = 8;

export interface Evacuating {
  /** A queue counts as empty once it has been so for this long. */
  readonly quietSeconds: number;
  hasTime(): boolean;
}

/**
 * Moves each message to where `weir redrive` would send it, or else to the dead-letter queue. Queues
 * that the configuration still has are left alone, so the deletion of a whole stack moves nothing.
 *
 * @throws If a message may be left. It can be repeated.
 */
export async function evacuate(
  stack: Stack,
  names: readonly string[],
  evacuating: Evacuating,
): Promise<void> {
  const { name, deviceTypes } = stack.config.weir;
  const inUse = deviceTypes
    .flatMap(({ partitions }) => partitions)
    .flatMap((partition) => queues.ofPartition(name, partition.name));
  const readers = names
    .filter((queue) => !inUse.includes(queue))
    .flatMap((queue) => range(READERS).map(() => empty(stack, queue, evacuating)));
  for (const reader of await Promise.allSettled(readers)) {
    if (reader.status === 'rejected' && !(reader.reason instanceof QueueDoesNotExist))
      throw reader.reason;
  }
}

async function empty(stack: Stack, queue: string, evacuating: Evacuating): Promise<void> {
  const address = (message: Message): Outgoing =>
    addressedToOrigin(stack.config.weir, message) ?? {
      queue: queues.shared(stack.config.weir.name, 'dead-letters'),
      body: parseObject(message.Body ?? '') ?? { body: message.Body },
    };
  for (let busyAt = Date.now(); evacuating.hasTime();) {
    const { received } = await moveBatch(stack, queue, address);
    // The depth includes messages that are hidden, because a function had them when its mapping was deleted.
    if (received.length > 0 || (await stack.queues.depth(queue)) > 0) busyAt = Date.now();
    else if (Date.now() - busyAt >= evacuating.quietSeconds * SECOND) return;
  }
  throw new WeirError(`The time was up before ${queue} was empty.`);
}
