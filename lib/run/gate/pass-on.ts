import { readableItemsOf, shardMessage, sortInto } from '../../store/shards/packing.js';
import type { ShardMessage } from '../../store/shards/parcel.js';
import type { Split } from '../../store/shards/shards.js';
import type { Stack } from '../../store/stack.js';
import { untakenOf, type Received } from './advance.js';

/**
 * Sorts again what was queued for a shard that has since split, and sends it to the shards that have
 * its devices now. Judging it here would rewrite every one of their checkpoints for each batch.
 *
 * A message goes to a shard with a longer name each time, so the chain ends before Lambda would stop it.
 */
export async function passOn(
  { config, shards, queues }: Pick<Stack, 'config' | 'shards' | 'queues'>,
  messages: readonly Received[],
  split: Split,
  hasMore: boolean,
): Promise<void> {
  const send = (all: readonly Omit<ShardMessage, 'kind'>[]): Promise<void> =>
    queues.sendAll(all.map((message) => shardMessage(config, message)));
  const [{ shard: from }] = messages;
  const listed = await shards.list(from);
  const current = new Set([...split.parts, ...listed.map(({ shard }) => shard)]);

  const opened = untakenOf(messages, split).map(({ parcel, ignored }) => {
    const items = parcel ? readableItemsOf(parcel) : [];
    return { items, damaged: items.length === 0 ? parcel : undefined, ignored };
  });
  const sorted = sortInto(
    config,
    current,
    opened.flatMap(({ items }) => items),
  );
  // The first part counts the ignored messages, and sets a damaged parcel aside.
  const rest = opened
    .filter(({ damaged, ignored }) => damaged ?? ignored)
    .map(({ damaged, ignored }) => ({ shard: split.parts[0], parcel: damaged, ignored }));
  await send([...sorted.map(({ shard, parcel }) => ({ shard, parcel })), ...rest]);

  // A tick must follow the readings that it speaks of.
  const sortedUntil = messages.findLast((own) => own.sortedUntil !== undefined)?.sortedUntil;
  const due = sortedUntil === undefined ? [] : listed.filter(({ dueAt }) => dueAt <= Date.now());
  await send(due.map(({ shard }) => ({ shard, sortedUntil })));
  if (!hasMore) await shards.close(from);
}
