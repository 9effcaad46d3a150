import { encodeDelta, type Delta } from '../gate/index.js';
import { packJson, timeKey, uniqueId } from '../aws/format.js';
import { DYNAMODB } from '../aws/service-limits.js';
import { deltaSpool } from '../aws/spool.js';
import type { Stack } from '../aws/stack.js';
import type { News } from './overview.js';

const ITEM_BYTES = DYNAMODB.itemBytes - 1024;

/** Leaves statistics for the exchange: one item, unless the model's share is too large for one. */
export async function writeDeltas(
  { tables }: Stack,
  learned: readonly Delta[],
  news: News,
): Promise<void> {
  const spool = deltaSpool(tables.state);
  const parts = learned.map(encodeDelta);
  const packed = packJson(news);
  const items =
    parts.length === 1 && parts[0].length + packed.length < ITEM_BYTES
      ? [{ learned: parts[0], news: packed }]
      : [{ news: packed }, ...parts.map((part) => ({ learned: part }))];
  for (const item of items) await spool.put(timeKey(Date.now()) + uniqueId(), item);
}
