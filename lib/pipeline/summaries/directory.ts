import { readShard, shardRevisions, type RegistryShard } from '../../aws/registry.js';
import type { Stack } from '../../aws/stack.js';
import { listAliases, Matcher } from '../../summaries/matcher.js';
import type { Origin } from '../../summaries/subscriber.js';
import type { Subscription } from '../../summaries/subscription.js';

export interface Listed {
  readonly subscription: Subscription;
  readonly origin: Origin;
}

/** A stack's subscriptions at one moment. Expired ones stay, for the facts received before. */
export interface Directory {
  readonly matcher: Matcher;
  /** By `addressOf`. */
  readonly subscriptions: ReadonlyMap<string, Listed>;
  readonly followedUntil: ReadonlyMap<string, number>;
}

export function addressOf({ subscriber, id }: Pick<Subscription, 'subscriber' | 'id'>): string {
  return `${subscriber}/${id}`;
}

/** Keeps the directory between invocations, at the cost of one small read to see that it holds. */
export class DirectoryCache {
  private readonly shards = new Map<number, RegistryShard & { revision: number }>();
  private directory?: Directory;

  constructor(private readonly stack: Stack) {}

  async current(): Promise<Directory> {
    const stale = [...(await shardRevisions(this.stack))].filter(
      ([shard, revision]) => this.shards.get(shard)?.revision !== revision,
    );
    await Promise.all(
      stale.map(async ([shard, revision]) => {
        this.shards.set(shard, { ...(await readShard(this.stack, shard)), revision });
        this.forget();
      }),
    );
    return (this.directory ??= this.assemble());
  }

  /** Drops whatever the matcher has learned that the table does not hold. */
  forget(): void {
    this.directory = undefined;
  }

  private assemble(): Directory {
    const settings = this.stack.config.summaries;
    const shards = [...this.shards.values()];
    const subscribers = shards.flatMap((shard) => shard.subscribers);
    // The configuration comes last, so it wins where an address is taken twice.
    const listed: Listed[] = [
      ...subscribers.flatMap(({ held }) => held),
      ...settings.subscriptions.map((subscription) => ({
        subscription,
        origin: 'config' as const,
      })),
    ];
    const subscriptions = new Map(listed.map((entry) => [addressOf(entry.subscription), entry]));
    return {
      subscriptions,
      matcher: new Matcher(
        [...subscriptions.values()].map(({ subscription }) => subscription),
        [...listAliases(settings.aliases), ...shards.flatMap(({ aliases }) => aliases)],
      ),
      followedUntil: new Map(subscribers.map(({ name, followedUntil }) => [name, followedUntil])),
    };
  }
}
