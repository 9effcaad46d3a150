import type { Value } from '../domain/reading.js';

/** The version in every stored item and queued message, as the attribute or field `v`. */
export const FORMAT_VERSION = 1;

export interface Versioned {
  readonly v: typeof FORMAT_VERSION;
}

/**
 * One publication as an IoT rule wraps it. The body is base64, so that broken JSON reaches a
 * function and is quarantined, where the rule would drop it.
 */
export interface Envelope extends Versioned {
  readonly kind: 'readings' | 'facts' | 'subscribe';
  /** For readings: the partition whose inbox this is. */
  readonly partition?: string;
  /** Unique to the publication, and the same on every redelivery. */
  readonly id: string;
  readonly topic: string;
  /** When the broker received it, in milliseconds since 1970. */
  readonly receivedAt: number;
  readonly payload?: string;
}

export interface BlockReading {
  /** By the device's clock, or the receive time where it sent none. */
  readonly time: number;
  readonly id?: string;
  readonly score: number | null;
  /** In observe-only mode, why the reading would have been rejected. */
  readonly flag?: { readonly reason: string; readonly detail: string };
  /** One for each of the block's `variables`. */
  readonly values: readonly Value[];
}

/** What one publication brought from one device for one partition, in time order. */
export interface Block {
  /** Names the publication, or the quarantined item that was released. */
  readonly source: string;
  readonly partition: string;
  readonly device: string | null;
  /** Counts from 0 where those readings make several blocks. */
  readonly ordinal: number;
  readonly receivedAt: number;
  /** A block names its own variables, so it stays readable when the configuration changes. */
  readonly variables: readonly string[];
  readonly readings: readonly BlockReading[];
}

/** A device's run of refused readings, or the end of one. */
export interface Health {
  /** Names the reading that this follows from, the same on every redelivery. */
  readonly source: string;
  readonly device: string;
  readonly time: number;
  readonly receivedAt: number;
  /** 0 when an accepted reading has ended the run. */
  readonly refusedInARow: number;
  readonly reason: string | null;
}

/** What a gate sends to a partition's store queue. */
export interface StoreMessage extends Versioned {
  readonly kind: 'store';
  readonly partition: string;
  readonly blocks: readonly Block[];
  readonly health: readonly Health[];
}
