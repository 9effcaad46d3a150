import { watch, type Following } from '../../lib/client/follow.js';
import { typeStacks, type Stack } from '../../lib/client/index.js';
import { lastValueOf } from '../../lib/model/last-values.js';
import { CurrentFacts } from '../../lib/summaries/current.js';
import type { Notification } from '../../lib/summaries/notification.js';
import { Vocabulary } from '../../lib/summaries/vocabulary.js';
import { SECOND } from '../../lib/time.js';
import type { Entities } from '../web/data.js';

const MAX_WATCHES = 16;
const MAX_ENTITIES = 48;
/** Someone is looking, so a window closes within seconds even if it is far from full. It is ranked here, with the earlier ones. */
const WINDOW = { windowSize: 200, maxWait: 2, ranking: 'none', fromCurrent: true } as const;

export interface Terms {
  readonly entity: string;
  readonly k: number;
}

interface Watch {
  readonly following: Promise<Following>;
  /** Each entity's current facts, the longest silent first. */
  readonly latest: Map<string, { readonly current: CurrentFacts; readonly receivedAt: number }>;
  readonly idle: NodeJS.Timeout;
  hasLeftOut: boolean;
  error?: Error;
}

/**
 * The search box's subscriptions. Tabs with the same entity share one, and it is removed once no
 * tab asks for it, so closing a page needs no goodbye.
 */
export class Watches {
  private readonly watches = new Map<string, Watch>();
  private readonly ending = new Set<Promise<void>>();

  /** @param idleAfter How long a subscription outlives the last question, in milliseconds. */
  constructor(
    private readonly stack: Stack,
    private readonly idleAfter = 60 * SECOND,
  ) {}

  /** Subscribes if need be, and gives the current facts of each entity that has matched. */
  async entities({ entity: key, k }: Terms): Promise<Entities> {
    const current = this.watches.get(key) ?? this.start(key);
    this.watches.delete(key);
    this.watches.set(key, current);
    current.idle.refresh();
    await current.following.catch((error: unknown) => {
      this.end(key);
      throw error;
    });
    const { error } = current;
    current.error = undefined;
    if (error !== undefined) throw error;
    const known = [...current.latest].sort(([a], [b]) =>
      a.localeCompare(b, 'en', { numeric: true }),
    );
    const outdated = await outdatedOf(
      this.stack,
      known.map(([entity]) => entity),
    );
    const summaries = known.map(([entity, own], i) => ({
      entity,
      facts: own.current.best(k),
      receivedAt: own.receivedAt,
      outdated: outdated[i],
    }));
    return { summaries, hasLeftOut: current.hasLeftOut };
  }

  async close(): Promise<void> {
    for (const key of this.watches.keys()) this.end(key);
    await Promise.all(this.ending);
  }

  private start(key: string): Watch {
    for (const longestIdle of [...this.watches.keys()].slice(0, 1 - MAX_WATCHES))
      this.end(longestIdle);
    const vocabulary = new Vocabulary(this.stack.config.weir.summaries);
    const started: Watch = {
      hasLeftOut: false,
      latest: new Map(),
      idle: setTimeout(() => this.end(key), this.idleAfter),
      following: watch(
        this.stack,
        { entity: key, ...WINDOW },
        {
          onNotification: (notification) => keep(started, notification, vocabulary),
          onError: (error) => (started.error = error as Error),
        },
      ),
    };
    return started;
  }

  private end(key: string): void {
    const ended = this.watches.get(key);
    if (!ended) return;
    this.watches.delete(key);
    clearTimeout(ended.idle);
    const stopping = ended.following
      .then((following) => following.stop())
      // One that cannot be removed expires by itself.
      .catch(() => undefined)
      .finally(() => this.ending.delete(stopping));
    this.ending.add(stopping);
  }
}

function keep(watch: Watch, { entity, facts }: Notification, vocabulary: Vocabulary): void {
  const { latest } = watch;
  const current = latest.get(entity)?.current ?? new CurrentFacts(entity, vocabulary);
  current.add(facts);
  latest.delete(entity);
  latest.set(entity, { current, receivedAt: Date.now() });
  if (latest.size <= MAX_ENTITIES) return;
  const [quietest] = latest.keys();
  latest.delete(quietest);
  watch.hasLeftOut = true;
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
