/** One item for each subscription and entity, and beside it the marks of the events it has counted. */
import { createHash } from 'node:crypto';
import type { Subscription } from '../summaries/subscription.js';
import type { WindowState } from '../summaries/window.js';
import { expiry, KEY_END, packJson, timeKey, uniqueId, unpackJson } from './format.js';
import { SQS } from './service-limits.js';
import type { Stack } from './stack.js';
import type { DeliveryMessage } from './summary-messages.js';
import { ifNextRevision, type Key, type Revised } from './table.js';

const STATE = 'state';
const MARKS = 'marks#';

/** Every write is billed on the whole item, so marks move out once they fill about a kilobyte. */
const MARKS_IN_ITEM = 128;

/** Outlasts any message, so that even a redrive finds its facts counted. */
const KEPT_DAYS = SQS.maxRetentionDays + 1;

export interface WindowRecord {
  /** 0 if nothing has been written. */
  readonly revision: number;
  readonly state?: WindowState;
  /** Written together with the closing or opening that they follow from, and cleared once sent. */
  readonly outbox: readonly DeliveryMessage[];
  /** Of the events counted lately. */
  readonly marks: readonly number[];
  /** The latest receive time of any event counted. */
  readonly newest: number;
  /** The same for the marks that have moved out. A later event cannot be among them. */
  readonly archivedUntil: number;
}

/** What a write changes. `counted` is added to the marks. */
export interface WindowUpdate extends Pick<WindowRecord, 'state' | 'outbox'> {
  readonly counted: readonly { readonly mark: number; readonly receivedAt: number }[];
}

interface DataItem extends Key {
  readonly data: Uint8Array;
  readonly expires?: number;
}

/** An entity's name can be longer than a key may be. */
export function windowKey({ subscriber, id }: Subscription, entity: string): string {
  const digest = createHash('sha256').update(JSON.stringify([subscriber, id, entity]));
  return `window#${digest.digest('base64url')}`;
}

export async function readWindow({ tables }: Stack, pk: string): Promise<WindowRecord> {
  const item = await tables.summaries.get<DataItem & Revised>({ pk, sk: STATE });
  if (!item) return { revision: 0, outbox: [], marks: [], newest: 0, archivedUntil: -1 };
  return { ...unpackJson<Omit<WindowRecord, 'revision'>>(item.data), revision: item.revision };
}

/**
 * Those of `marks` that are not among the ones moved out of `record`. No copy of their events was received before
 * `since`. After a redrive that can be days ago, so what has moved out is not kept in memory.
 */
export async function unarchived(
  { tables }: Stack,
  pk: string,
  record: WindowRecord,
  marks: readonly number[],
  since: number,
): Promise<Set<number>> {
  const missing = new Set(marks);
  if (since > record.archivedUntil) return missing;
  const between = [MARKS + timeKey(since), MARKS + KEY_END] as const;
  for await (const { data } of tables.summaries.query<DataItem>({ pk, between })) {
    for (const mark of unpackJson<number[]>(data)) missing.delete(mark);
    if (missing.size === 0) break;
  }
  return missing;
}

/** @returns The new record, or undefined if another writer got in first. */
export async function writeWindow(
  { tables }: Stack,
  pk: string,
  before: WindowRecord,
  { state, outbox, counted }: WindowUpdate,
): Promise<WindowRecord | undefined> {
  const expires = expiry(Date.now(), KEPT_DAYS);
  const archives = before.marks.length >= MARKS_IN_ITEM;
  if (archives) {
    // These marks are committed already, so the copy is true whether or not the write below holds.
    const sk = `${MARKS}${timeKey(before.newest)}#${before.revision}`;
    await tables.summaries.put<DataItem>({ pk, sk, data: packJson(before.marks), ...expires });
  }
  const content = {
    state,
    outbox,
    marks: [...(archives ? [] : before.marks), ...counted.map(({ mark }) => mark)],
    newest: Math.max(before.newest, ...counted.map(({ receivedAt }) => receivedAt)),
    archivedUntil: archives ? before.newest : before.archivedUntil,
  };
  const revision = before.revision + 1;
  const item = { pk, sk: STATE, revision, writer: uniqueId(), data: packJson(content), ...expires };
  const written = await tables.summaries.put(item, ifNextRevision(item));
  return written ? { ...content, revision } : undefined;
}
