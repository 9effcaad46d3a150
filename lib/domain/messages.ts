/** What Weir's functions send each other. What comes from outside is an `Envelope`. */
import type { Notification } from '../summaries/notification.js';
import type { Subscription } from '../summaries/subscription.js';
import type { Block } from './block.js';
import type { Health } from './health.js';

/** What a gate sends to a partition's store queue. */
export interface StoreMessage {
  readonly kind: 'store';
  /** Absent for the type `readings`. */
  readonly deviceType?: string;
  readonly partition: string;
  readonly blocks: readonly Block[];
  readonly health: readonly Health[];
}

/** What the store sends to the facts queue: only what some subscription wants. */
export interface DeviceFactsMessage {
  readonly kind: 'device-facts';
  /** Absent for the type `readings`. */
  readonly deviceType?: string;
  readonly blocks: readonly Block[];
  readonly health: readonly Health[];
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
