/** The version in every stored item and queued message, as the attribute or field `v`. */
export const FORMAT_VERSION = 1;

interface Versioned {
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
