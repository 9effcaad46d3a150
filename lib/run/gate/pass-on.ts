import { sum } from '../../maths/numbers.js';
import { itemsOf, shardMessage, sortInto } from '../../store/shards/packing.js';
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
  const untaken = untakenOf(messages, split);
  const [{ shard: from }] = messages;
  const current = new Set([...split.parts, ...(await shards.list(from)).map(({ shard }) => shard)]);
  const items = untaken.flatMap(({ parcel }) => (parcel ? itemsOf(parcel) : []));
  const sorted: Omit<ShardMessage, 'kind'>[] = sortInto(config, current, items).map(
    ({ shard, parcel }) => ({ shard, parcel }),
  );
  const ignored = sum(untaken.map((own) => own.ignored ?? 0));
  if (ignored > 0) sorted.push({ shard: split.parts[0], ignored });
  await queues.sendAll(sorted.map((message) => shardMessage(config, message)));
  if (!hasMore) await shards.close(from);
}
