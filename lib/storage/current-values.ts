import type { Fact } from '../domain/fact.js';

/** A variable's last good value, and the time of its reading. */
export type CurrentValue = Pick<Fact, 'property' | 'value' | 'unit' | 'time' | 'quality'>;

/** What a subscription that starts from current values asks of storage. */
export interface CurrentValues {
  devices(type: string): AsyncIterable<string>;
  /** None for a device that is unknown. */
  of(type: string, device: string): Promise<CurrentValue[]>;
}
