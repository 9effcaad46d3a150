import type { Accepted, Refused, Value } from './reading.js';

/** A refused reading or fact, with all that is needed to see why and to release it. */
export interface Quarantined extends Omit<Refused, 'partition'> {
  readonly id: string;
  readonly kind: 'reading' | 'fact';
  readonly topic: string;
  /** The partition that the reading was sent to. */
  readonly home: string | null;
  /** For a fact, its publisher. */
  readonly device: string | null;
  /** By the device's clock, or the receive time where it sent none. */
  readonly time: number;
  readonly receivedAt: number;
  /** The sender's own id for the reading. */
  readonly readingId?: string;
  /** By variable, where the input could be read. */
  readonly values?: Record<string, Value>;
  /** The bytes in base64, where it could not. */
  readonly payload?: string;
  /** Recorded before a release is acted on, so that a second attempt makes the same choices. */
  readonly release?: { readonly verdicts: readonly Accepted[]; readonly done: boolean };
}
