import type { FactEvent } from '../summaries/event.js';

/** A part of one subscriber's work on some facts, which waits on the overflow queue. */
export interface OverflowMessage {
  readonly kind: 'overflow';
  /** How many invocations have passed the work on, from 1. */
  readonly hops: number;
  readonly subscriber: string;
  /** The windows to visit are those of these subscriptions, by id, over these entities. */
  readonly subscriptions: readonly string[];
  readonly entities: readonly string[];
  readonly events: readonly {
    readonly event: FactEvent;
    readonly receivedAt: number;
    readonly fingerprint: number;
  }[];
}
