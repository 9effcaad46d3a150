/**
 * The subscriptions made at run time, and the labels that keywords have matched. They are spread
 * over shards, each with a revision, so a function learns in one small read what it must load again.
 */
import { WeirError } from '../errors.js';
import { shortHash } from '../hash.js';
import type { Alias } from '../summaries/matcher.js';
import { lastUse, newSubscriber, type Subscriber } from '../summaries/subscriber.js';
import { expiry, packJson, shardOf, uniqueId, unpackJson } from './format.js';
import { backOff } from './retry.js';
import { SQS } from './service-limits.js';
import type { Stack } from './stack.js';
import { ifNextRevision, type Key, type Revised } from './table.js';

const REVISIONS = 'registry';
const SUBSCRIBER = 'subscriber#';
const ALIAS = 'alias#';
const WRITE_ATTEMPTS = 10;

interface DataItem extends Key {
  readonly data: Uint8Array;
  readonly expires?: number;
}

export interface RegistryShard {
  readonly subscribers: Subscriber[];
  readonly aliases: Alias[];
}

/** The revision of each shard that has ever been written. */
export async function shardRevisions({ tables }: Stack): Promise<Map<number, number>> {
  const revisions = new Map<number, number>();
  for await (const { sk, revision } of tables.summaries.query<Key & Revised>({ pk: REVISIONS })) {
    revisions.set(Number(sk), revision);
  }
  return revisions;
}

export async function readShard({ tables }: Stack, shard: number): Promise<RegistryShard> {
  const content: RegistryShard = { subscribers: [], aliases: [] };
  for await (const { sk, data } of tables.summaries.query<DataItem>({ pk: shardKey(shard) })) {
    if (sk.startsWith(SUBSCRIBER)) content.subscribers.push(unpackJson(data));
    else content.aliases.push(unpackJson(data));
  }
  return content;
}

/**
 * Replaces a subscriber's record by compare-and-swap. Once this resolves, every later invocation
 * of every function sees the change.
 *
 * @param change Is called again if another writer got in first.
 */
export async function updateSubscriber(
  stack: Stack,
  name: string,
  change: (subscriber: Subscriber) => Subscriber,
): Promise<void> {
  const table = stack.tables.summaries;
  const key = { pk: shardKey(shardOf(name)), sk: SUBSCRIBER + name };
  for (let attempt = 0; attempt < WRITE_ATTEMPTS; attempt++) {
    const stored = await table.get<DataItem & Revised>(key);
    const before = stored ? unpackJson<Subscriber>(stored.data) : newSubscriber(name);
    const after = change(before);
    // A retry may find its own change, and must still announce it.
    if (after === before) return stored && announce(stack, shardOf(name));

    const last = lastUse(after);
    const item = {
      ...key,
      revision: (stored?.revision ?? 0) + 1,
      writer: uniqueId(),
      data: packJson(after),
      // A message can come back from the dead-letter queue for this long.
      ...(last < Infinity && expiry(last, SQS.maxRetentionDays)),
    };
    if (await table.put(item, ifNextRevision(item))) return announce(stack, shardOf(name));
    await backOff(attempt);
  }
  throw new WeirError(`The subscriptions of ${name} kept changing. Try again.`);
}

export async function putAliases(stack: Stack, aliases: readonly Alias[]): Promise<void> {
  await stack.tables.summaries.putMany<DataItem>(
    aliases.map((alias) => ({
      pk: shardKey(shardOf(alias.entity)),
      sk: ALIAS + shortHash(alias.entity) + shortHash(alias.name),
      data: packJson(alias),
    })),
  );
  const shards = new Set(aliases.map(({ entity }) => shardOf(entity)));
  await Promise.all([...shards].map((shard) => announce(stack, shard)));
}

/** Losing this race is as good as winning it: the revision has moved on since the change. */
async function announce({ tables }: Stack, shard: number): Promise<void> {
  const key = { pk: REVISIONS, sk: String(shard) };
  const stored = await tables.summaries.get<Key & Revised>(key);
  const item = { ...key, revision: (stored?.revision ?? 0) + 1, writer: uniqueId() };
  await tables.summaries.put(item, ifNextRevision(item));
}

function shardKey(shard: number): string {
  return `${REVISIONS}#${shard}`;
}
