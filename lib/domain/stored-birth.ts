import type { Birth } from '../payloads/formats/births.js';

/** A Sparkplug birth, kept so that any gate can read the data that follows it. */
export interface StoredBirth extends Birth {
  readonly receivedAt: number;
  /** The time of the sender's next birth, once one is known. */
  readonly until?: number;
}
