/** The names and keys that records are stored under. Stored data depends on every one of them. */
import { createHash, randomBytes } from 'node:crypto';
import type { Envelope } from '../model/envelope.js';
import { hash53, shortHash } from '../hash.js';
import { DEFAULT_TYPE } from '../names.js';
import type { Subscription } from '../config/summaries.js';

/** Starts every partition key of a device type's items. No key of `readings` has such a start. */
export function typePrefix(type: string): string {
  return type === DEFAULT_TYPE ? '' : `${type}/`;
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

export function uniqueId(): string {
  return randomBytes(9).toString('base64url');
}

/** One writer's deltas sort in the order of their writing. */
export function deltaId(writtenAt: number, writer: string, part: number): string {
  return `${timeKey(writtenAt)}~${writer}~${String(part).padStart(4, '0')}`;
}

/** A delta of an earlier release names no writer, and stands alone. */
export function writerOf(delta: string): string {
  return delta.split('~').at(1) ?? delta;
}

/** Names a publication. Names sort by receive time. */
export function sourceOf({ id, receivedAt }: Pick<Envelope, 'id' | 'receivedAt'>): string {
  return timeKey(receivedAt) + shortHash(id, 8);
}

/** Names the `index`th reading or fact of a publication. */
export function quarantineId(source: string, index: number): string {
  return `${source}-${index}`;
}

/** Names a window by a digest, since an entity's name can be longer than a key may be. */
export function windowKey({ subscriber, id }: Subscription, entity: string): string {
  const digest = createHash('sha256').update(JSON.stringify([subscriber, id, entity]));
  return `window#${digest.digest('base64url')}`;
}
