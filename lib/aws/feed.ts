/** Copies of a followed subscriber's notifications, which an operator reads with no MQTT connection. */
import type { Notification } from '../summaries/notification.js';
import { expiry, KEY_END, packJson, timeKey, timeOfKey, unpackJson } from './format.js';
import type { Stack } from './stack.js';
import type { Key } from './table.js';

const KEPT_DAYS = 1;

interface FeedItem extends Key {
  readonly data: Uint8Array;
  readonly expires?: number;
}

export interface FeedEntry {
  /** When it was written, by the clock of the function that wrote it. */
  readonly at: number;
  readonly notification: Notification;
}

export async function appendToFeed({ tables }: Stack, notification: Notification): Promise<void> {
  const now = Date.now();
  await tables.summaries.put<FeedItem>({
    pk: feedKey(notification.subscriber),
    sk: `${timeKey(now)}#${notification.id}`,
    data: packJson(notification),
    ...expiry(now, KEPT_DAYS),
  });
}

/** Oldest first. */
export async function* readFeed(
  { tables }: Stack,
  subscriber: string,
  since: number,
): AsyncGenerator<FeedEntry> {
  const query = { pk: feedKey(subscriber), between: [timeKey(since), KEY_END] } as const;
  for await (const { sk, data } of tables.summaries.query<FeedItem>(query)) {
    yield { at: timeOfKey(sk), notification: unpackJson(data) };
  }
}

/** When the feed was last written, or 0. */
export async function feedEnd({ tables }: Stack, subscriber: string): Promise<number> {
  const query = { pk: feedKey(subscriber), descending: true, pageSize: 1 };
  for await (const { sk } of tables.summaries.query(query)) return timeOfKey(sk);
  return 0;
}

function feedKey(subscriber: string): string {
  return `feed#${subscriber}`;
}
