import { pack, stamp, unpack, unstamp } from '../formats/encodings.js';
import { aliasFormat, revisionFormat, subscriberFormat } from '../formats/index.js';
import { shortHash } from '../hash.js';
import { shardOf } from '../formats/keys.js';
import { CONFLICT, retryOnConflict } from '../retry.js';
import type { Alias } from '../summaries/matcher.js';
import type { Subscriber } from '../summaries/messages.js';
import { lastUse, newSubscriber } from '../summaries/subscriber.js';
import { expiry, type DataItem } from './items.js';
import { SQS } from './service-limits.js';
import { ifNextRevision, nextRevision, type Revised, type Table } from './table.js';

const REVISIONS = 'registry';
const SUBSCRIBER = 'subscriber#';
const ALIAS = 'alias#';

export interface RegistryShard {
  readonly subscribers: Subscriber[];
  readonly aliases: Alias[];
}

/**
 * The subscriptions made at run time, and the labels that keywords have matched. They are spread
 * over shards, each with a revision, so a function learns in one small read which shards it must load again.
 */
export class RegistryTable {
  constructor(private readonly table: Table) {}

  async revisions(): Promise<Map<number, number>> {
    const revisions = new Map<number, number>();
    for await (const item of this.table.query({ pk: REVISIONS })) {
      revisions.set(Number(item.sk), unstamp(revisionFormat, item).revision);
    }
    return revisions;
  }

  async readShard(shard: number): Promise<RegistryShard> {
    const content: RegistryShard = { subscribers: [], aliases: [] };
    for await (const item of this.table.query<DataItem>({ pk: shardKey(shard) })) {
      if (item.sk.startsWith(SUBSCRIBER)) content.subscribers.push(unpack(subscriberFormat, item));
      else content.aliases.push(unpack(aliasFormat, item));
    }
    return content;
  }

  /**
   * Once this resolves, every later invocation of every function sees the change.
   *
   * @param change Is called again if another writer got in first.
   */
  updateSubscriber(name: string, change: (subscriber: Subscriber) => Subscriber): Promise<void> {
    const shard = shardOf(name);
    const key = { pk: shardKey(shard), sk: SUBSCRIBER + name };
    const failure = `The subscriptions of ${name} kept changing. Try again.`;
    return retryOnConflict<void>({ failure }, async () => {
      const stored = await this.table.get<DataItem & Revised>(key);
      const before = stored ? unpack(subscriberFormat, stored) : newSubscriber(name);
      const after = change(before);
      // An earlier delivery may have made this change, and died before it raised the revision.
      if (after === before) return stored && this.raiseRevision(shard);

      const last = lastUse(after);
      const item = {
        ...key,
        ...nextRevision(stored?.revision ?? 0),
        ...pack(subscriberFormat, after),
        // A message can come back from the dead-letter queue for this long.
        ...(last < Infinity && expiry(last, SQS.maxRetentionDays)),
      };
      const written = await this.table.put(item, ifNextRevision(item));
      return written ? this.raiseRevision(shard) : CONFLICT;
    });
  }

  async putAliases(aliases: readonly Alias[]): Promise<void> {
    await this.table.putMany<DataItem>(
      aliases.map((alias) => ({
        pk: shardKey(shardOf(alias.entity)),
        sk: ALIAS + shortHash(alias.entity) + shortHash(alias.name),
        ...pack(aliasFormat, alias),
      })),
    );
    const shards = new Set(aliases.map(({ entity }) => shardOf(entity)));
    await Promise.all([...shards].map((shard) => this.raiseRevision(shard)));
  }

  /** A conflict needs no retry: someone else has raised the revision since our change. */
  private async raiseRevision(shard: number): Promise<void> {
    const key = { pk: REVISIONS, sk: String(shard) };
    const stored = await this.table.get(key);
    const revised = nextRevision(stored ? unstamp(revisionFormat, stored).revision : 0);
    const item = { ...key, ...revised, ...stamp(revisionFormat, revised) };
    await this.table.put(item, ifNextRevision(item));
  }
}

function shardKey(shard: number): string {
  return `${REVISIONS}#${shard}`;
}
