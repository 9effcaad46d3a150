import { pack, unpack } from '../formats/encodings.js';
import { birthFormat } from '../formats/index.js';
import { shortHash } from '../hash.js';
import type { Birth } from '../ingest/payloads/index.js';
import { timeKey } from '../formats/keys.js';
import { expiry, hasExpired, type DataItem } from './items.js';
import type { Table } from './table.js';

/** How long a birth is kept once the next has come: longer than its data can wait in any queue. */
const SUPERSEDED_DAYS = 30;

/**
 * Starts each sort key that is a receive time. Stacks of format 2 keyed a birth by its sender's
 * clock. Those keys sort below these, and say nothing of the order of arrival.
 */
const BY_ARRIVAL = '~';

/** Each sender's births as they arrived. A node can run for years on its newest, so that never expires. */
export class BirthTable {
  constructor(private readonly table: Table) {}

  /** It writes before it reads, so of two births stored at once, at least one finds the other. */
  async put(birth: Birth): Promise<void> {
    const { sender, time, receivedAt } = birth;
    await this.table.put<DataItem>({
      pk: senderKey(sender),
      sk: arrivalKey(receivedAt) + timeKey(time),
      ...pack(birthFormat, birth),
    });
    const [, ...superseded] = await this.itemsSince(sender, receivedAt);
    for (const item of superseded.filter(({ expires }) => expires === undefined)) {
      await this.table.put({ ...item, ...expiry(Date.now(), SUPERSEDED_DAYS) });
    }
  }

  /** The sender's births that were received since that time, and at least the last one before it. */
  async since(sender: string, receivedAt: number): Promise<Birth[]> {
    const items = await this.itemsSince(sender, receivedAt);
    return items.reverse().map((item) => unpack(birthFormat, item));
  }

  /** The newest is first. */
  private async itemsSince(sender: string, receivedAt: number): Promise<DataItem[]> {
    const items: DataItem[] = [];
    const query = { pk: senderKey(sender), descending: true, pageSize: 2 };
    for await (const item of this.table.query<DataItem>(query)) {
      // DynamoDB deletes expired items in no order, so the birth that replaced this one may be gone.
      if (!hasExpired(item)) items.push(item);
      if (item.sk.startsWith(BY_ARRIVAL) && item.sk < arrivalKey(receivedAt)) break;
    }
    return items;
  }
}

function senderKey(sender: string): string {
  return `birth#${shortHash(sender)}`;
}

function arrivalKey(receivedAt: number): string {
  return BY_ARRIVAL + timeKey(receivedAt);
}
