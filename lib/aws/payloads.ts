import { inBatches, mergeSorted, range, take } from '../collections.js';
import type { Quarantined } from '../model/quarantined.js';
import { pack, unpack } from '../formats/encodings.js';
import { quarantineFormat } from '../formats/index.js';
import { shortHash } from '../hash.js';
import { KEY_END, shardOf, SHARDS } from '../formats/keys.js';
import { expiry, hasExpired, type DataItem } from './items.js';
import type { Key, Table } from './table.js';

const PAGE_ITEMS = 50;

/**
 * The quarantine's own table, for messages that could not be read and so have no row. Each is
 * stored by its id, and listed under its device.
 */
export class PayloadTable {
  /** @param retentionDays Undefined keeps entries for ever. */
  constructor(
    private readonly table: Table,
    private readonly retentionDays?: number,
  ) {}

  async add(entry: Quarantined): Promise<void> {
    const expires = expiry(entry.receivedAt, this.retentionDays);
    await this.list(entry, expires);
    await this.table.put({ ...keyOf(entry.id), ...pack(quarantineFormat, entry), ...expires });
  }

  /** Lists an entry under its device. */
  async list({ id, device }: Quarantined, expires: Pick<DataItem, 'expires'>): Promise<void> {
    if (device !== null) await this.table.put({ pk: listOf(device), sk: id, ...expires });
  }

  /** Those that exist, newest first. */
  async get(ids: readonly string[]): Promise<Quarantined[]> {
    const items = await this.table.getMany<DataItem>(ids.map(keyOf));
    return items.sort((a, b) => (a.sk < b.sk ? 1 : -1)).flatMap(entryOf);
  }

  /** Newest first. `before` is an id. */
  async *query({
    device,
    before = KEY_END,
  }: { device?: string; before?: string } = {}): AsyncGenerator<Quarantined> {
    const read = (pk: string): AsyncGenerator<DataItem> =>
      this.table.query({ pk, between: [' ', before], descending: true, pageSize: PAGE_ITEMS });
    if (device === undefined) {
      const shards = range(SHARDS).map((shard) => read(String(shard)));
      for await (const item of mergeSorted(shards, (a, b) => a.sk > b.sk)) {
        if (item.sk !== before) yield* entryOf(item);
      }
      return;
    }
    for await (const listed of inBatches(read(listOf(device)), PAGE_ITEMS)) {
      const entries = await this.get(listed.map(({ sk }) => sk).filter((id) => id !== before));
      yield* entries.filter((entry) => entry.device === device);
    }
  }

  /** Deletes a device's entries, expired ones too. @returns How many there were. */
  async erase(device: string): Promise<number> {
    const listed = await take(this.table.query({ pk: listOf(device) }));
    await this.table.deleteMany(listed.map(({ sk }) => keyOf(sk)));
    await this.table.deleteMany(listed);
    return listed.length;
  }
}

function entryOf(item: DataItem): Quarantined[] {
  return hasExpired(item) ? [] : [unpack(quarantineFormat, item)];
}

function keyOf(id: string): Key {
  return { pk: String(shardOf(id)), sk: id };
}

function listOf(device: string): string {
  return `device#${shortHash(device)}`;
}
