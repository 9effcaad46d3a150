import type { Outgoing } from '../../aws/queues.js';
import type { Stack } from '../../store/stack.js';
import { groupBy } from '../../collections.js';
import { typeConfigs } from '../../config/by-type.js';
import { parseObject } from '../../formats/encodings.js';
import { DEFAULT_TYPE, queues } from '../../names.js';
import { Work, type QueuedMessage, type Stage } from '../batch.js';
import { shardMessage, sortInto } from '../../store/shards/packing.js';
import { shardAt, WHOLE } from '../../store/shards/parcel.js';
import { intake, type Opened } from './intake.js';

/**
 * Decodes a batch of an inbox, and sends each shard its readings in as few parcels as fit. An inbox
 * keeps no order and has many readers. A shard's queue has one reader at a time, who restores the order.
 */
export function sortStage(services: Stack): Stage {
  const types = typeConfigs(services.config.weir);
  const inboxes = new Map(
    types.flatMap(({ type, partitions, weir }) =>
      partitions.map((own) => [queues.inbox(weir.name, own.name), type] as const),
    ),
  );
  // The inbox of a partition that is being removed is in no configuration, but its messages name their type.
  const typeOf = ({ queue, body }: QueuedMessage): unknown =>
    inboxes.get(queue) ?? parseObject(body)?.deviceType ?? DEFAULT_TYPE;
  const sorts = new Map<string, Stage>();

  return async (messages, invocation) => {
    const byType = groupBy(messages, typeOf);
    const done: QueuedMessage[] = [];
    for (const { type } of types.filter((own) => byType.has(own.type))) {
      const sort = sorts.get(type) ?? sortOfType(services.ofType(type));
      sorts.set(type, sort);
      done.push(...(await sort(byType.get(type) ?? [], invocation)));
    }
    return done;
  };
}

function sortOfType(services: Stack): Stage {
  const open = intake(services);
  return async (messages, invocation) => {
    const shards = new Set((await services.shards.list()).map(({ shard }) => shard));
    const done: QueuedMessage[] = [];
    for await (const slice of open(messages, invocation)) {
      const work = new Work(
        slice.map(({ message }) => message),
        invocation,
      );
      const unsent = await services.queues.send(messagesOf(services, slice, shards));
      for (const [{ origins }, cause] of unsent) work.fail(origins, cause);
      done.push(...work.intact);
    }
    return done;
  };
}

function messagesOf(
  { config }: Stack,
  slice: readonly Opened[],
  shards: ReadonlySet<string>,
): (Outgoing & { origins: QueuedMessage[] })[] {
  const origins = new Map(
    slice.flatMap(({ message, items }) => items.map((item) => [item, message] as const)),
  );
  const parcels = sortInto(config, shards, origins.keys()).map(({ items, ...message }) => ({
    ...message,
    origins: items.map((item) => origins.get(item) as QueuedMessage),
  }));
  // Messages that held only housekeeping are counted with the first parcel, or else by themselves.
  const ignored = slice.filter(({ items }) => items.length === 0).map(({ message }) => message);
  const [first = { shard: shardAt(WHOLE.padEnd(16, '0'), shards), origins: [] }, ...others] =
    parcels;
  const counted = { ...first, ignored: ignored.length, origins: [...first.origins, ...ignored] };
  return [counted, ...others]
    .filter((own) => own.origins.length > 0)
    .map(({ origins: own, ...message }) => ({ ...shardMessage(config, message), origins: own }));
}
