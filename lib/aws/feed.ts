import { pack, unpack } from '../formats/encodings.js';
import { feedFormat } from '../formats/index.js';
import { KEY_END, timeKey, timeOfKey } from '../formats/keys.js';
import type { Notification } from '../summaries/notification.js';
import { expiry, type DataItem } from './items.js';
import type { Table } from './table.js';

const KEPT_DAYS = 1;

export interface FeedEntry {
  /** When it was written, by the clock of the function that wrote it. */
  readonly at: number;
  readonly notification: Notification;
}

/** Copies of notifications for an operator who follows a subscriber. It is not the clean feed of lib/run/feed. */
export class FeedTable {
  constructor(private readonly table: Table) {}

  async append(notification: Notification): Promise<void> {
    const now = Date.now();
    await this.table.put<DataItem>({
      pk: feedKey(notification.subscriber),
      sk: `${timeKey(now)}#${notification.id}`,
      ...pack(feedFormat, notification),
      ...expiry(now, KEPT_DAYS),
    });
  }

  /** Oldest first. */
  async *read(subscriber: string, since: number): AsyncGenerator<FeedEntry> {
    const query = { pk: feedKey(subscriber), between: [timeKey(since), KEY_END] } as const;
    for await (const item of this.table.query<DataItem>(query)) {
      yield { at: timeOfKey(item.sk), notification: unpack(feedFormat, item) };
    }
  }

  /** When the feed was last written, or 0. */
  async end(subscriber: string): Promise<number> {
    const query = { pk: feedKey(subscriber), descending: true, pageSize: 1 };
    for await (const { sk } of this.table.query(query)) return timeOfKey(sk);
    return 0;
  }
}

function feedKey(subscriber: string): string {
  return `feed#${subscriber}`;
}
