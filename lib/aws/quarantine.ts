import { mergeSorted, range } from '../collections.js';
import { shortHash } from '../hash.js';
import type { Accepted, Refused, Value } from '../domain/reading.js';
import {
  expiry,
  hasExpired,
  KEY_END,
  packJson,
  shardOf,
  SHARDS,
  timeKey,
  unpackJson,
} from './format.js';
import type { Envelope } from './messages.js';
import type { Stack } from './stack.js';
import { IF_ABSENT, type Key } from './table.js';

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

interface QuarantineItem extends Key {
  readonly data: Uint8Array;
  /** Absent until a release has begun. */
  readonly releaser?: string;
  readonly expires?: number;
}

/** Names a publication. Names sort by receive time. */
export function sourceOf({ id, receivedAt }: Pick<Envelope, 'id' | 'receivedAt'>): string {
  return timeKey(receivedAt) + shortHash(id, 8);
}

/** Names the `index`th reading or fact of a publication. */
export function quarantineId(source: string, index: number): string {
  return `${source}-${index}`;
}

/** Does nothing when repeated, so a redelivery cannot bring back what has been released. */
export async function quarantine(stack: Stack, entry: Quarantined): Promise<void> {
  await stack.tables.quarantine.put(toItem(stack, entry), IF_ABSENT);
}

/**
 * Records an entry's `release`.
 *
 * @param releaser Claims a release that has not begun; leave it out to update one that has.
 * @returns false if another releaser had begun.
 */
export function recordRelease(
  stack: Stack,
  entry: Quarantined,
  releaser?: string,
): Promise<boolean> {
  const item = { ...toItem(stack, entry), releaser: releaser ?? 'done' };
  if (releaser === undefined) return stack.tables.quarantine.put(item);
  return stack.tables.quarantine.put(item, {
    expression: 'attribute_not_exists(releaser) OR releaser = :releaser',
    values: { ':releaser': releaser },
  });
}

export async function getQuarantined(stack: Stack, ids: readonly string[]): Promise<Quarantined[]> {
  const items = await stack.tables.quarantine.getMany<QuarantineItem>(ids.map(keyOf));
  return items.filter((item) => !hasExpired(item)).map(({ data }) => unpackJson(data));
}

/** Everything in the quarantine, the released too, newest first. `before` is an id. */
export async function* queryQuarantine(
  { tables }: Stack,
  { before = KEY_END, pageSize }: { before?: string; pageSize?: number } = {},
): AsyncGenerator<Quarantined> {
  const shards = range(SHARDS).map((shard) =>
    tables.quarantine.query<QuarantineItem>({
      pk: String(shard),
      between: [' ', before],
      descending: true,
      pageSize,
    }),
  );
  for await (const item of mergeSorted(shards, (a, b) => a.sk > b.sk)) {
    if (item.sk !== before && !hasExpired(item)) yield unpackJson(item.data);
  }
}

function keyOf(id: string): Key {
  return { pk: String(shardOf(id)), sk: id };
}

function toItem({ config }: Stack, entry: Quarantined): QuarantineItem {
  return {
    ...keyOf(entry.id),
    data: packJson(entry),
    ...expiry(entry.receivedAt, config.retention.quarantineDays),
  };
}
