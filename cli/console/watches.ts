import { LRUCache } from 'lru-cache';
import { watch, type Following, type Listener } from '../../lib/client/follow.js';
import { typeStacks, type Stack } from '../../lib/client/index.js';
import { lastValueOf } from '../../lib/model/last-values.js';
import { CurrentFacts } from '../../lib/summaries/current.js';
import { Vocabulary } from '../../lib/summaries/vocabulary.js';
import { SECOND } from '../../lib/time.js';
import type { Entities } from '../web/data.js';

const MAX_WATCHES = 16;
const MAX_ENTITIES = 48;
/** Someone is looking, so a window closes within seconds even if it is far from full. It is ranked here, with the earlier ones. */
const WINDOW = { windowSize: 200, maxWait: 2, ranking: 'none', fromCurrent: true } as const;

interface Watch {
  readonly following: Promise<Following>;
  /** The current facts of the entities that were heard from last. */
  readonly latest: LRUCache<string, { current: CurrentFacts; receivedAt: number }>;
  hasLeftOut: boolean;
  error?: Error;
}

/**
 * The search box's subscriptions. Tabs with the same entity share one, and it is removed once no
 * tab asks for it, so closing a page needs no goodbye.
 */
export class Watches {
  private readonly watches: LRUCache<string, Watch>;
  /** Settles once every subscription that has been dropped is removed. */
  private removed: Promise<unknown> = Promise.resolve();

  /** @param ttl How long a subscription outlives the last question, in milliseconds. */
  constructor(
    private readonly stack: Stack,
    ttl = 60 * SECOND,
  ) {
    const dispose = ({ following }: Watch): void => {
      // One that cannot be removed expires by itself.
      const stopped = following.then((own) => own.stop()).catch(() => undefined);
      this.removed = this.removed.then(() => stopped);
    };
    this.watches = new LRUCache({ max: MAX_WATCHES, ttl, ttlAutopurge: true, dispose });
  }

  /** Subscribes if need be, and gives the `k` best current facts of each entity that has matched. */
  async entities({ entity: key, k }: { entity: string; k: number }): Promise<Entities> {
    const watched = this.watches.get(key) ?? this.start(key);
    this.watches.set(key, watched);
    await watched.following.catch((error: unknown) => {
      this.watches.delete(key);
      throw error;
    });
    const { error, latest, hasLeftOut } = watched;
    watched.error = undefined;
    if (error !== undefined) throw error;
    const known = [...latest].sort(([a], [b]) => a.localeCompare(b, 'en', { numeric: true }));
    const names = known.map(([entity]) => entity);
    const outdated = await outdatedOf(this.stack, names);
    const summaries = known.map(([entity, { current, receivedAt }], i) => ({
      entity,
      facts: current.best(k),
      receivedAt,
      outdated: outdated[i],
    }));
    return { summaries, hasLeftOut };
  }

  async close(): Promise<void> {
    this.watches.clear();
    await this.removed;
  }

  private start(key: string): Watch {
    const vocabulary = new Vocabulary(this.stack.config.weir.summaries);
    const latest: Watch['latest'] = new LRUCache({ max: MAX_ENTITIES });
    const listener: Listener = {
      onNotification({ entity, facts }) {
        started.hasLeftOut ||= latest.size === MAX_ENTITIES && !latest.has(entity);
        const current = latest.get(entity)?.current ?? new CurrentFacts(entity, vocabulary);
        current.add(facts);
        latest.set(entity, { current, receivedAt: Date.now() });
      },
      onError: (error) => (started.error = error as Error),
    };
    const following = watch(this.stack, { entity: key, ...WINDOW }, listener);
    const started: Watch = { following, latest, hasLeftOut: false };
    return started;
  }
}

/** For each of these that is a device, the variables whose latest value was not usable. */
async function outdatedOf(stack: Stack, entities: readonly string[]): Promise<string[][]> {
  const ofTypes = await Promise.all(
    typeStacks(stack).map(async ({ config, devices }) =>
      (await devices.readMany(entities)).map(({ values }) =>
        config.variables.flatMap((variable) => {
          const { sent, passed } = lastValueOf(values, variable) ?? {};
          return sent && passed && sent.time > passed.time ? variable.name : [];
        }),
      ),
    ),
  );
  return entities.map((_, i) => ofTypes.flatMap((own) => own[i]));
}
