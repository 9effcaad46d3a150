/** What Weir's functions send each other. What comes from outside is an `Envelope`. */
import type { Row } from './row.js';
import type { OutgoingReading } from './stored-reading.js';
import type { Health } from './health.js';

/** What a partition's store queue brings: rows from a gate, and changed values from the seal. */
export interface StoreMessage {
  readonly kind: 'store';
  /** Absent for the type `readings`. */
  readonly deviceType?: string;
  readonly partition: string;
  readonly rows: readonly Row[];
  readonly changes: readonly OutgoingReading[];
  readonly health: readonly Health[];
  /** An earlier release sent it, without the withheld values. `weir migrate` makes its rows. */
  readonly isUnmigrated?: boolean;
}

/** What the store sends to the facts queue: only what some subscription wants. */
export interface DeviceFactsMessage {
  readonly kind: 'device-facts';
  /** Absent for the type `readings`. */
  readonly deviceType?: string;
  readonly readings: readonly OutgoingReading[];
  readonly health: readonly Health[];
}
