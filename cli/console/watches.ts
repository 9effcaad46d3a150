import { watch, type Following } from '../../lib/client/follow.js';
import type { Stack } from '../../lib/client/index.js';
import { messageOf } from '../../lib/errors.js';
import type { Notification } from '../../lib/summaries/notification.js';
import { SECOND } from '../../lib/time.js';
import type { Summary } from '../web/data.js';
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
  /** Each entity's latest summary, the longest silent first. */
  readonly latest: Map<string, Summary>;
  readonly idle: NodeJS.Timeout;
  error?: unknown;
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

  /** Subscribes if need be, and gives the latest summary of each entity that has matched. */
  async summaries(terms: Terms): Promise<Summary[]> {
    const key = JSON.stringify([terms.entity, terms.k]);
    const current = this.watches.get(key) ?? this.start(key, terms);
    current.idle.refresh();
    await current.following.catch((error: unknown) => {
      this.end(key);
      throw error;
    });
    const { error } = current;
    current.error = undefined;
    if (error !== undefined) throw new RequestError(502, messageOf(error));
    return [...current.latest.values()].sort((a, b) =>
      a.entity.localeCompare(b.entity, 'en', { numeric: true }),
    );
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
    const started: Watch = {
      latest: new Map(),
      idle: setTimeout(() => this.end(key), this.idleAfter),
      following: watch(
        this.stack,
        { ...terms, ...WINDOW },
        {
          onNotification: (notification) => keep(started.latest, notification),
          onError: (error) => (started.error = error),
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

function keep(latest: Map<string, Summary>, notification: Notification): void {
  const { entity, sequence } = notification;
  if (sequence <= (latest.get(entity)?.sequence ?? 0)) return;
  latest.delete(entity);
  latest.set(entity, { ...notification, receivedAt: Date.now() });
  const [quietest] = latest.keys();
  if (latest.size > MAX_ENTITIES) latest.delete(quietest);
}
