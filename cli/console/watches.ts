import { watch, type Following } from '../../lib/client/follow.js';
import type { Stack } from '../../lib/client/index.js';
import type { Notification } from '../../lib/summaries/notification.js';
import { Vocabulary } from '../../lib/summaries/vocabulary.js';
import { SECOND } from '../../lib/time.js';
import type { Entities, Summary } from '../web/data.js';
import { combine, type Merging } from './current-facts.js';
import { RequestError } from './http.js';

const MAX_WATCHES = 16;
const MAX_ENTITIES = 48;
/** Someone is looking, so a window closes within seconds even if it is far from full. */
const WINDOW = { windowSize: 200, maxWait: 2 };

export interface Terms {
  readonly entity: string;
  readonly k: number;
}

interface Watch {
  readonly following: Promise<Following>;
  /** Each entity's current facts, the longest silent first. */
  readonly latest: Map<string, Summary>;
  readonly idle: NodeJS.Timeout;
  hasLeftOut: boolean;
  error?: Error;
}

/**
 * The search box's subscriptions. Tabs with the same terms share one, and it is removed once no
 * tab asks for it, so closing a page needs no goodbye.
 */
export class Watches {
  private readonly watches = new Map<string, Watch>();
  private readonly ending = new Set<Promise<void>>();

  /** @param idleAfter How long a subscription outlives the last question, in milliseconds. */
  constructor(
    private readonly stack: Stack,
    private readonly idleAfter = 15 * SECOND,
  ) {}

  /** Subscribes if need be, and gives the current facts of each entity that has matched. */
  async entities(terms: Terms): Promise<Entities> {
    const key = JSON.stringify([terms.entity, terms.k]);
    const current = this.watches.get(key) ?? this.start(key, terms);
    current.idle.refresh();
    await current.following.catch((error: unknown) => {
      this.end(key);
      throw error;
    });
    const { error } = current;
    current.error = undefined;
    if (error !== undefined) throw error;
    const summaries = [...current.latest.values()].sort((a, b) =>
      a.entity.localeCompare(b.entity, 'en', { numeric: true }),
    );
    return { summaries, hasLeftOut: current.hasLeftOut };
  }

  async close(): Promise<void> {
    for (const key of this.watches.keys()) this.end(key);
    await Promise.all(this.ending);
  }

  private start(key: string, terms: Terms): Watch {
    if (this.watches.size === MAX_WATCHES) {
      throw new RequestError(
        429,
        `The console holds at most ${MAX_WATCHES} subscriptions at a time.`,
      );
    }
    const merging = { k: terms.k, vocabulary: new Vocabulary(this.stack.config.summaries) };
    const started: Watch = {
      hasLeftOut: false,
      latest: new Map(),
      idle: setTimeout(() => this.end(key), this.idleAfter),
      following: watch(
        this.stack,
        { ...terms, ...WINDOW },
        {
          onNotification: (notification) => keep(started, notification, merging),
          onError: (error) => (started.error = error as Error),
        },
      ),
    };
    this.watches.set(key, started);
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

function keep(watch: Watch, notification: Notification, merging: Merging): void {
  const { latest } = watch;
  const { entity, facts } = notification;
  // A window that held only late facts has nothing to add.
  if (facts.length === 0) return;
  const known = latest.get(entity);
  const current = known ? combine(known, notification, merging) : notification;
  latest.delete(entity);
  latest.set(entity, { ...current, receivedAt: Date.now() });
  if (latest.size <= MAX_ENTITIES) return;
  const [quietest] = latest.keys();
  latest.delete(quietest);
  watch.hasLeftOut = true;
}
