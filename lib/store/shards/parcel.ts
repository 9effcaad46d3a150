/** What the sort sends to a gate: the decoded readings of one shard, from one batch of an inbox. */
import type { Finding } from '../../model/finding.js';
import type { Quarantined } from '../../model/quarantined.js';
import { hash53 } from '../../hash.js';
import { rowKey, type UnjudgedRow } from '../rows.js';

/** A shard's name is this and some bits. It has the devices whose hashes start with those. */
export const WHOLE = 's';
export const MOST_BITS = 12;

interface Sent {
  /** Whether `time` is the device's own, and not the receive time. */
  readonly isTimed: boolean;
}

export interface SentReading extends UnjudgedRow, Sent {
  /** What was known of its values before the gate saw them. */
  readonly given?: readonly Finding[];
  /** Whether the alarms have seen it, as they do while it waits for the warm-up to end. */
  readonly isWatched?: boolean;
}

/** A message, or a part of one, that could not be read. */
export interface SentPayload extends Quarantined, Sent {
  readonly index: number;
}

export type Item = SentReading | SentPayload;

/** What can be known of a parcel without unpacking it. */
export interface Label {
  /** The earliest time of its items, and the earliest receive time. */
  readonly earliest: number;
  readonly receivedFrom: number;
  readonly readings: number;
  readonly payloads: number;
  /** Whether the alarms have seen all its readings. */
  readonly isWatched?: boolean;
}

export interface Parcel extends Label {
  /** The version of `data`. */
  readonly v: number;
  readonly data: Uint8Array;
}

/** A parcel that waits in a checkpoint for those that it may have overtaken. */
export interface HeldParcel extends Parcel {
  readonly sortedAt: number;
}

/** What a shard's queue brings. */
export interface ShardMessage {
  readonly kind: 'shard';
  /** Absent for the type `readings`. */
  readonly deviceType?: string;
  readonly shard: string;
  readonly parcel?: Parcel;
  /** How many messages held only housekeeping. */
  readonly ignored?: number;
  /** The exchange says with this that all that was received before it has been sorted. */
  readonly sortedUntil?: number;
}

export function isShard(name: string): boolean {
  return /^s[01]*$/.test(name);
}

export function isSentReading(item: Item): item is SentReading {
  return 'key' in item;
}

export function inTimeOrder(a: Item, b: Item): number {
  return a.time - b.time || a.receivedAt - b.receivedAt || a.index - b.index;
}

/** The same for every copy that a device sends. With an id and no time, copies arrive at different times. */
export function fingerprintOf(item: Item): number {
  if (isSentReading(item))
    return hash53(isKnownById(item) ? rowKey({ ...item, time: 0 }, item.given) : item.key);
  const { id, device, time, payload, isTimed } = item;
  return hash53(device !== null && isTimed ? JSON.stringify([device, time, payload]) : id);
}

export function isKnownById(item: Item): boolean {
  return isSentReading(item) && item.id !== undefined && !item.isTimed;
}

/** Every shard that can have the device is a start of this. */
export function addressOf(device: string): string {
  return bitsOf(hash53(device));
}

/** Readings without a device have no order to keep, so they are spread over the shards. */
export function addressOfItem(item: Item): string {
  return item.device === null ? bitsOf(fingerprintOf(item)) : addressOf(item.device);
}

/** The longest of `shards` that starts the address. */
export function shardAt(address: string, shards: ReadonlySet<string>): string {
  let shard = address;
  while (shard !== WHOLE && !shards.has(shard)) shard = shard.slice(0, -1);
  return shard;
}

function bitsOf(hash: number): string {
  return WHOLE + (hash % 2 ** MOST_BITS).toString(2).padStart(MOST_BITS, '0');
}
