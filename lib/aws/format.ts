import { randomBytes } from 'node:crypto';
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { WeirError } from '../errors.js';
import { hash53 } from '../hash.js';
import { DAY, SECOND } from '../time.js';
import { FORMAT_VERSION } from './messages.js';

/** Refuses what a later release wrote, where reading on could misread it. */
export function checkVersion(version: unknown, what: string): void {
  if (version === FORMAT_VERSION) return;
  throw new WeirError(
    `${what} has format version ${String(version)}, and this release reads version ${FORMAT_VERSION}. Upgrade Weir.`,
  );
}

/**
 * Deflated JSON. A write is billed by the kilobyte, and DynamoDB's own numbers cannot hold every
 * value that a sensor can send.
 */
export function packJson(value: unknown): Uint8Array {
  return deflateRawSync(JSON.stringify(value));
}

export function unpackJson<T>(bytes: Uint8Array): T {
  return JSON.parse(inflateRawSync(bytes).toString()) as T;
}

/** Busy data is spread over this many keys, since one key takes 1,000 writes a second. */
export const SHARDS = 8;

export function shardOf(text: string): number {
  return hash53(text) % SHARDS;
}

/** Moves the year 0 above zero, so that earlier times sort as text too. */
const TIME_OFFSET = 1e14;
const TIME_DIGITS = 10;

/** A time as text that sorts in time order. Times beyond any calendar share the end keys. */
export function timeKey(time: number): string {
  const shifted = Math.min(Math.max(Math.floor(time) + TIME_OFFSET, 0), 36 ** TIME_DIGITS - 1);
  return shifted.toString(36).padStart(TIME_DIGITS, '0');
}

/** The time that a key starts with. */
export function timeOfKey(key: string): number {
  return parseInt(key.slice(0, TIME_DIGITS), 36) - TIME_OFFSET;
}

/** Sorts after every character that follows a time in a key. */
export const KEY_END = '~';

/** The time-to-live attribute, in seconds, for an item kept `days` from `since`. */
export function expiry(since: number, days: number | undefined): { expires?: number } {
  return days === undefined ? {} : { expires: Math.ceil((since + days * DAY) / SECOND) };
}

/** DynamoDB goes on returning an expired item for days. */
export function hasExpired({ expires }: { expires?: number }): boolean {
  return expires !== undefined && expires * SECOND <= Date.now();
}

export function uniqueId(): string {
  return randomBytes(9).toString('base64url');
}
