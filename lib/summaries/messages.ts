import type { IdentifiedEvent } from './event.js';
import type { Subscription } from '../config/subscription.js';
import type { Notification } from './notification.js';
import type { WindowState } from './window.js';

/** A part of one subscriber's work on some facts, which waits on the overflow queue. */
export interface OverflowMessage {
  readonly kind: 'overflow';
  /** How many invocations have passed the work on, from 1. */
  readonly hops: number;
  readonly subscriber: string;
  /** The windows to update are those of these subscriptions, by id, over these entities. */
  readonly subscriptions: readonly string[];
  readonly entities: readonly string[];
  readonly events: readonly IdentifiedEvent[];
}

/** Asks for a subscription to be given current values. It too waits on the overflow queue. */
export interface StartMessage {
  readonly kind: 'start';
  readonly subscriber: string;
  readonly id: string;
  /** When that was asked for. */
  readonly at: number;
  /** Some of the devices that match. Absent until they have been looked for. */
  readonly part?: { readonly type: string; readonly devices: readonly string[] };
}

/** A closed window's notification, on the deliveries queue. */
export interface SummaryMessage {
  readonly kind: 'summary';
  readonly destination: string;
  readonly notification: Notification;
}

/** Waits on the deliveries queue until a window's `maxWait` has run out. */
export interface TimerMessage {
  readonly kind: 'timer';
  /** As it was when the window opened. */
  readonly subscription: Subscription;
  readonly entity: string;
  /** How many windows had closed before this one. */
  readonly window: number;
  readonly dueAt: number;
}

export type DeliveryMessage = SummaryMessage | TimerMessage;

/** What is kept between invocations for one subscription over one entity. */
export interface StoredWindow {
  readonly state?: WindowState;
  /** Messages to send. Each is saved with the change that caused it, and removed once sent. */
  readonly outbox: readonly DeliveryMessage[];
  /** The fingerprints of the events counted lately. Older ones are archived beside the window. */
  readonly fingerprints: readonly number[];
  /** The latest receive time of any event counted. */
  readonly newest: number;
  /** The latest receive time of any archived event. An event received later is not archived. */
  readonly archivedUntil: number;
}
