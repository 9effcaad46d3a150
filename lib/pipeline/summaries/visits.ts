import { groupBy } from '../../collections.js';
import type { Matcher } from '../../summaries/matcher.js';
import { parseQuery } from '../../summaries/query.js';
import { isLive, type Subscription } from '../../summaries/subscription.js';
import type { QueuedMessage } from '../batch.js';
import type { IdentifiedEvent } from './device-facts.js';

/**
 * The effort that one subscriber may take of a batch of facts. At 8 ms a call it lasts about 0.4 s,
 * and a `*` subscription to a message about 200 devices fits.
 */
const TURN_EFFORT = 256;

/** How many events, and how many notifications, add as much to a visit as its read and writes take. */
const PER_EFFORT = { events: 100, notifications: 10 };

/** The events of a batch about one entity, and the messages that they came in. */
export interface EntityEvents {
  readonly entity: string;
  readonly events: readonly IdentifiedEvent[];
  readonly messages: ReadonlySet<QueuedMessage>;
}

/** The work on one window. The visits to an entity's windows share one list of its events. */
export interface Visit {
  readonly subscription: Subscription;
  readonly about: EntityEvents;
}

/** One visit for each window that the batch's facts match, entity by entity. */
export function visitsFor(
  batch: readonly { message: QueuedMessage; events: readonly IdentifiedEvent[] }[],
  matcher: Matcher,
): Visit[] {
  const entities = new Map<string, ReturnType<typeof nothingAbout>>();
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

function nothingAbout(entity: string): {
  entity: string;
  events: IdentifiedEvent[];
  messages: Set<QueuedMessage>;
  subscriptions: Set<Subscription>;
} {
  return { entity, events: [], messages: new Set(), subscriptions: new Set() };
}

/** Those of the entity's events that the window counts. `*` leaves out facts that only name it. */
export function eventsOf({ subscription, about }: Visit): IdentifiedEvent[] {
  const isEvery = parseQuery(subscription.entity).type === 'every';
  return about.events.filter(
    ({ event, receivedAt }) =>
      isLive(subscription, receivedAt) && (!isEvery || event.fact.subject === about.entity),
  );
}

/** Roughly how long a visit takes, where one with a single event takes 1. */
export function effortOf({ subscription, about: { events } }: Visit): number {
  const notifications = events.length / subscription.windowSize;
  return 1 + events.length / PER_EFFORT.events + notifications / PER_EFFORT.notifications;
}

/**
 * Shares an invocation among subscribers. Each gets the same effort, and the one that has had the
 * least goes next, so a subscriber with one window never waits for one with thousands.
 */
export function takeTurns(visits: readonly Visit[]): { now: Visit[]; later: Visit[] } {
  const now: { visit: Visit; after: number }[] = [];
  const later: Visit[] = [];
  for (const own of bySubscriber(visits).values()) {
    let spent = 0;
    for (const visit of own) {
      if (spent < TURN_EFFORT) now.push({ visit, after: spent });
      else later.push(visit);
      spent += effortOf(visit);
    }
  }
  return { now: now.sort((a, b) => a.after - b.after).map(({ visit }) => visit), later };
}

export function bySubscriber(visits: readonly Visit[]): Map<string, Visit[]> {
  return groupBy(visits, ({ subscription }) => subscription.subscriber);
}
