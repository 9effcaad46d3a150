import type { RegistryShard } from '../aws/registry.js';
import type { Services } from '../aws/services.js';
import { listAliases, Matcher } from '../summaries/matcher.js';
import type { Origin } from '../summaries/subscriber.js';
import type { Subscription } from '../config/summaries.js';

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

/** Keeps the directory between invocations, at the cost of one small read to see if it changed. */
export class DirectoryCache {
  private readonly shards = new Map<number, RegistryShard & { revision: number }>();
  private directory?: Directory;

  constructor(private readonly services: Services) {}

  async current(): Promise<Directory> {
    const stale = [...(await this.services.registry.revisions())].filter(
      ([shard, revision]) => this.shards.get(shard)?.revision !== revision,
    );
    await Promise.all(
      stale.map(async ([shard, revision]) => {
        this.shards.set(shard, { ...(await this.services.registry.readShard(shard)), revision });
        this.forget();
      }),
    );
    return (this.directory ??= this.assemble());
  }

  /** Rebuilds the directory on next use, which drops any alias that was learned but not saved. */
  forget(): void {
    this.directory = undefined;
  }

  private assemble(): Directory {
    const settings = this.services.config.weir.summaries;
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
