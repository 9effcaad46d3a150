import type { Packed } from '../formats/encodings.js';
import { DAY, SECOND } from '../time.js';
import { DYNAMODB, SQS } from './service-limits.js';
import type { Key } from './table.js';

/** The largest record that fits an item, however long its keys are. */
export const RECORD_BYTES = DYNAMODB.itemBytes - 4096;

/** A record that is kept this long outlives every redelivery of its message, from the dead-letter queue too. */
export const REDELIVERY_DAYS = SQS.maxRetentionDays + 1;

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
