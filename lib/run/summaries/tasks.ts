/** Divides a batch of facts into one task for each window, and shares the time among subscribers. */
import { groupBy } from '../../collections.js';
import type { IdentifiedEvent } from '../../summaries/event.js';
import type { Matcher } from '../../summaries/matcher.js';
import { parseQuery } from '../../summaries/query.js';
import { isLive } from '../../config/subscription.js';
import type { Subscription } from '../../config/summaries.js';
import type { QueuedMessage } from '../batch.js';

/**
 * The effort that one subscriber may take of a batch of facts. At 8 ms a call it lasts about 0.4 s,
 * and a `*` subscription to a message about 200 devices fits.
 */
const TURN_EFFORT = 256;

/** How many events, and how many notifications, add as much to a task as its read and writes take. */
const PER_EFFORT = { events: 100, notifications: 10 };

/** The events of a batch about one entity, and the messages that they came in. */
export interface EntityEvents {
  readonly entity: string;
  readonly events: readonly IdentifiedEvent[];
  readonly messages: ReadonlySet<QueuedMessage>;
}

/** The work on one window. The tasks for an entity's windows share one list of its events. */
export interface WindowTask {
  readonly subscription: Subscription;
  readonly about: EntityEvents;
}

interface Gathered extends EntityEvents {
  readonly events: IdentifiedEvent[];
  readonly messages: Set<QueuedMessage>;
  readonly subscriptions: Set<Subscription>;
}

/** One task for each window that the batch's facts match, entity by entity. */
export function tasksFor(
  batch: readonly { message: QueuedMessage; events: readonly IdentifiedEvent[] }[],
  matcher: Matcher,
): WindowTask[] {
  const entities = new Map<string, Gathered>();
  for (const { message, events } of batch) {
    for (const identified of events) {
      matcher.match(identified.event.fact, (subscription, entity) => {
        if (!isLive(subscription, identified.receivedAt)) return;
        let about = entities.get(entity);
        if (!about) entities.set(entity, (about = nothingAbout(entity)));
        about.subscriptions.add(subscription);
        if (about.events.at(-1) === identified) return;
        about.events.push(identified);
        about.messages.add(message);
      });
    }
  }
  return [...entities.values()].flatMap(({ subscriptions, ...about }) =>
    [...subscriptions].map((subscription) => ({ subscription, about })),
  );
}

function nothingAbout(entity: string): Gathered {
  return { entity, events: [], messages: new Set(), subscriptions: new Set() };
}

/** Those of the entity's events that the window counts. `*` leaves out facts that only name it. */
export function eventsOf({ subscription, about }: WindowTask): IdentifiedEvent[] {
  const isEvery = parseQuery(subscription.entity).type === 'every';
  return about.events.filter(
    ({ event, receivedAt }) =>
      isLive(subscription, receivedAt) && (!isEvery || event.fact.subject === about.entity),
  );
}

/** Roughly how long a task takes, where one with a single event takes 1. */
export function effortOf({ subscription, about: { events } }: WindowTask): number {
  const notifications = events.length / subscription.windowSize;
  return 1 + events.length / PER_EFFORT.events + notifications / PER_EFFORT.notifications;
}

/**
 * Shares an invocation among subscribers. Each gets the same effort, and the one that has had the
 * least goes next, so a subscriber with one window never waits for one with thousands.
 */
export function takeTurns(tasks: readonly WindowTask[]): Record<'now' | 'later', WindowTask[]> {
  const now: { task: WindowTask; after: number }[] = [];
  const later: WindowTask[] = [];
  for (const own of bySubscriber(tasks).values()) {
    let spent = 0;
    for (const task of own) {
      if (spent < TURN_EFFORT) now.push({ task, after: spent });
      else later.push(task);
      spent += effortOf(task);
    }
  }
  return { now: now.sort((a, b) => a.after - b.after).map(({ task }) => task), later };
}

export function bySubscriber(tasks: readonly WindowTask[]): Map<string, WindowTask[]> {
  return groupBy(tasks, ({ subscription }) => subscription.subscriber);
}
