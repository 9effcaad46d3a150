import type { Packed } from '../formats/encodings.js';
import { DAY, SECOND } from '../time.js';
import type { Key } from './table.js';

/** An item that holds one record, with that record's version. */
export interface DataItem extends Key, Packed {
  readonly expires?: number;
}

/** The time-to-live attribute, in seconds, for an item kept `days` from `since`. */
export function expiry(since: number, days: number | undefined): { expires?: number } {
  return days === undefined ? {} : { expires: Math.ceil((since + days * DAY) / SECOND) };
}

/** DynamoDB goes on returning an expired item for days. */
export function hasExpired({ expires }: { expires?: number }): boolean {
  return expires !== undefined && expires * SECOND <= Date.now();
}
