/** What a stack stores and queues for its summaries. */
import * as z from 'zod';
import { RANKINGS } from '../config/subscription.js';
import type { Subscription } from '../config/summaries.js';
import * as is from '../model/fields.js';
import type { IdentifiedEvent } from './event.js';
import type { Notification } from './notification.js';

const subscription: z.ZodType<Subscription> = z.object({
  subscriber: is.text,
  id: is.text,
  entity: is.text,
  k: is.number,
  windowSize: is.number,
  ranking: z.enum(RANKINGS),
  maxWait: is.number,
  pinned: z.array(is.text),
  onlyChanges: is.boolean,
  fromCurrent: is.boolean.optional(),
  destination: is.text,
  expiresAt: is.numberOrNull,
});

const change = z.object({
  origin: z.enum(['operator', 'mqtt']),
  /** When it was asked for. */
  at: is.number,
});

/** One subscriber's run-time subscriptions. */
export const subscriberSchema = z.object({
  name: is.text,
  held: is.list(change.extend({ subscription })),
  /** The latest removals, so that an overtaken request does not bring a subscription back. */
  removed: is.list(z.object({ id: is.text, at: is.number })),
  /** Until then, its notifications are copied to where an operator can read them. */
  followedUntil: is.number,
  /** Hashes of its subscriptions in the configuration that have been started from current values. */
  started: is.list(is.text).optional(),
});

const statement = z.object({
  subject: is.text,
  property: is.text,
  value: z.union([is.computed, is.text, is.boolean]),
  unit: is.text.optional(),
});

const fact = statement.extend({
  kind: z.enum(['scalar', 'member', 'iri', 'text']),
  time: is.numberOrNull,
  id: is.text.optional(),
  publisher: is.text,
});

const event = z.object({
  fact,
  at: is.number,
  order: is.number,
  receivedAt: is.numberOrNull,
  retracts: is.boolean.optional(),
});

const summaryFact = statement.extend({
  time: is.text.optional(),
  publisher: is.text.optional(),
  min: is.computed.optional(),
  max: is.computed.optional(),
  count: is.number.optional(),
});

export const notificationSchema: z.ZodType<Notification> = z.object({
  id: is.text,
  subscriber: is.text,
  subscription: is.text,
  entity: is.text,
  sequence: is.number,
  closedBy: z.enum(['count', 'time', 'size', 'end']),
  events: is.number,
  facts: is.list(summaryFact),
});

/** A part of one subscriber's work on some facts, which waits on the overflow queue. */
export const overflowSchema = z.object({
  kind: z.literal('overflow'),
  /** How many invocations have passed the work on, from 1. */
  hops: is.number,
  subscriber: is.text,
  /** The windows to update are those of these subscriptions, by id, over these entities. */
  subscriptions: is.list(is.text),
  entities: is.list(is.text),
  events: is.list<IdentifiedEvent>(
    z.object({ event, receivedAt: is.number, fingerprint: is.number }),
  ),
});

/** Asks for a subscription to be given current values. It too waits on the overflow queue. */
export const startSchema = z.object({
  kind: z.literal('start'),
  subscriber: is.text,
  id: is.text,
  /** When that was asked for. */
  at: is.number,
  /** Some of the devices that match. Absent until they have been looked for. */
  part: z.object({ type: is.text, devices: is.list(is.text) }).optional(),
});

/** A closed window's notification, on the deliveries queue. */
const summary = z.object({
  kind: z.literal('summary'),
  destination: is.text,
  notification: notificationSchema,
});

/** Waits on the deliveries queue until a window's `maxWait` has run out. */
const timer = z.object({
  kind: z.literal('timer'),
  /** As it was when the window opened. */
  subscription,
  entity: is.text,
  /** How many windows had closed before this one. */
  window: is.number,
  dueAt: is.number,
});

export const deliverySchema = z.discriminatedUnion('kind', [summary, timer]);

/** One publisher's last value of a single-valued property: its `at`, its `order`, and the number or a hash of the text. */
const lastValue = z.tuple([is.number, is.number, is.number]).readonly();

/** A `TumblingWindow` as plain JSON. */
const windowState = z.object({
  /** How many windows have closed, which is also the number of the open one. */
  closed: is.number,
  /** How many of those sent a notification. */
  notified: is.number,
  openedAt: is.numberOrNull,
  /** The open window's fused facts. */
  entries: is.list(
    z.object({
      event,
      count: is.number,
      range: is.band,
      changed: is.boolean,
      since: is.number.optional(),
    }),
  ),
  latest: is.list(z.tuple([is.number, lastValue])),
  /** Hashes of the last window's facts and of the last summary, for `onlyChanges`. */
  digests: z.tuple([is.number, is.number]).nullable(),
});

/** What is kept between invocations for one subscription over one entity. */
export const windowSchema = z.object({
  state: windowState.optional(),
  /** Messages to send. Each is saved with the change that caused it, and removed once sent. */
  outbox: is.list(deliverySchema),
  /** The fingerprints of the events counted lately. Older ones are archived beside the window. */
  fingerprints: is.numberColumn,
  /** The latest receive time of any event counted. */
  newest: is.number,
  /** The latest receive time of any archived event. An event received later is not archived. */
  archivedUntil: is.number,
});

export type Change = is.Of<typeof change>;
export type Subscriber = is.Of<typeof subscriberSchema>;
export type LastValue = z.infer<typeof lastValue>;
export type WindowState = is.Of<typeof windowState>;
export type OverflowMessage = is.Of<typeof overflowSchema>;
export type StartMessage = is.Of<typeof startSchema>;
export type SummaryMessage = is.Of<typeof summary>;
export type TimerMessage = is.Of<typeof timer>;
export type DeliveryMessage = SummaryMessage | TimerMessage;
export type StoredWindow = is.Of<typeof windowSchema>;
